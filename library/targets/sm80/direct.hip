// The direct mainloop's tiles on mma.sync. Small ones waste less of a small product, and large ones load less.
#include "arch/nvidia/mma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"

using namespace rook;

constexpr DirectShape tiles[] = {
    {.id = 100, .types = in::f32, .m = 16, .n = 8, .vec = 4, .rounds = 2, .waves = 8, .occupancy = 3},
    {.id = 101, .types = in::f64, .m = 16, .n = 8, .vec = 2, .rounds = 1, .waves = 8, .occupancy = 4},
    {.id = 102, .types = in::f32, .m = 16, .n = 16, .vec = 4, .rounds = 1, .waves = 4, .occupancy = 7},
    {.id = 103, .types = in::f64, .m = 16, .n = 16, .vec = 2, .rounds = 2, .waves = 8, .occupancy = 3},
    {.id = 104, .types = in::f32, .m = 32, .n = 32, .vec = 4, .rounds = 1, .waves = 4, .occupancy = 4},
    {.id = 105, .types = in::f32, .m = 32, .n = 16, .vec = 4, .rounds = 1, .waves = 8, .occupancy = 2, .width = 4},
    {.id = 106, .types = in::f64, .m = 16, .n = 16, .vec = 2, .rounds = 4, .waves = 8, .occupancy = 2, .width = 2},
    {.id = 107, .types = in::f64, .m = 32, .n = 32, .vec = 2, .rounds = 1, .waves = 4, .occupancy = 4},
    {.id = 108, .types = in::c32 | in::c64, .m = 16, .n = 8, .vec = 1, .rounds = 3, .waves = 8, .occupancy = 3},
    {.id = 109, .types = in::c64, .m = 16, .n = 16, .vec = 1, .rounds = 3, .waves = 4, .occupancy = 4},
    {.id = 110, .types = in::c64, .m = 16, .n = 16, .vec = 1, .rounds = 4, .waves = 8, .occupancy = 2},
    {.id = 111, .types = in::c32, .m = 16, .n = 16, .vec = 2, .rounds = 2, .waves = 8, .occupancy = 2, .width = 2},
    {.id = 112, .types = in::c32, .m = 32, .n = 16, .vec = 2, .rounds = 1, .waves = 4, .occupancy = 3},
    {.id = 113, .types = in::halves, .m = 16, .n = 16, .vec = 4, .rounds = 1, .waves = 8, .occupancy = 4},
    {.id = 114, .types = in::halves, .m = 16, .n = 16, .vec = 8, .rounds = 1, .waves = 8, .occupancy = 3, .width = 2},
    {.id = 115, .types = in::halves, .m = 32, .n = 32, .vec = 8, .rounds = 1, .waves = 4, .occupancy = 4},
    {.id = 116, .types = in::i8, .m = 16, .n = 16, .vec = 8, .rounds = 1, .waves = 8, .occupancy = 4},
};

const Registered<KernelList> list({"sm80", add_direct<MmaFor, tiles>});
