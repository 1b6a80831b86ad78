// The tiles that read a symmetric or triangular factor in place: for small products, and for thin ones.
#include "arch/nvidia/mma.hpp"
#include "kernels/gemm/mainloop/structured.hpp"

using namespace rook;

constexpr DirectShape tiles[] = {
    {.id = 135, .types = in::f32 | in::f64, .m = 16, .n = 8, .vec = 2, .rounds = 2, .waves = 8, .occupancy = 3},
    {.id = 136, .types = in::f32 | in::f64, .m = 32, .n = 32, .vec = 2, .rounds = 1, .waves = 4, .occupancy = 3},
    {.id = 137, .types = in::c32 | in::c64, .m = 16, .n = 8, .vec = 1, .rounds = 2, .waves = 8, .occupancy = 2},
    {.id = 138, .types = in::c32 | in::c64, .m = 16, .n = 32, .vec = 1, .rounds = 2, .waves = 4, .occupancy = 3},
};

const Registered<KernelList> list({"sm80", add_structured<MmaFor, tiles>});
