// The streaming mainloop's tiles. Each suits members of about its size, or thin products of about its width.
#include "arch/nvidia/mma.hpp"
#include "kernels/gemm/mainloop/streaming.hpp"

using namespace rook;

constexpr DirectShape tiles[] = {
    {.id = 120, .types = in::f32 | in::f64, .m = 16, .n = 8, .vec = 2, .rounds = 1, .waves = 4, .occupancy = 7},
    {.id = 121, .types = in::f32, .m = 16, .n = 16, .vec = 4, .rounds = 1, .waves = 4, .occupancy = 6},
    {.id = 122, .types = in::f64, .m = 16, .n = 16, .vec = 2, .rounds = 2, .waves = 4, .occupancy = 5},
    {.id = 123, .types = in::f32, .m = 32, .n = 8, .vec = 2, .rounds = 1, .waves = 4, .occupancy = 7, .width = 4},
    {.id = 124, .types = in::f32, .m = 32, .n = 24, .vec = 2, .rounds = 3, .waves = 4, .occupancy = 4},
    {.id = 125, .types = in::f64, .m = 32, .n = 24, .vec = 2, .rounds = 3, .waves = 4, .occupancy = 3},
    {.id = 126, .types = in::c64, .m = 16, .n = 16, .vec = 1, .rounds = 3, .waves = 4, .occupancy = 4},
    {.id = 127, .types = in::c32, .m = 16, .n = 24, .vec = 2, .rounds = 3, .waves = 4, .occupancy = 3},
    {.id = 128, .types = in::halves, .m = 16, .n = 16, .vec = 4, .rounds = 1, .waves = 4, .occupancy = 8},
    {.id = 129, .types = in::halves, .m = 32, .n = 32, .vec = 4, .rounds = 2, .waves = 4, .occupancy = 4, .width = 2},
    {.id = 130, .types = in::halves, .m = 64, .n = 32, .vec = 4, .rounds = 2, .waves = 4, .occupancy = 3, .width = 2},
    {.id = 131, .types = in::halves, .m = 64, .n = 32, .vec = 4, .rounds = 2, .waves = 4, .occupancy = 3, .width = 8},
};

const Registered<KernelList> list({"sm80", add_streaming<MmaFor, tiles>});
