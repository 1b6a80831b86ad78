// The 32-lane FMA tiles: all that RDNA1 and RDNA2 have, and the wider types of later ones.
#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/mainloop/staged.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 60, .types = in::f64 | in::c64 | in::narrow, .m = 16, .n = 8, .rounds = 2, .waves = 4, .occupancy = 4},
};

// With more than 64 accumulators a lane, the compiler spills.
constexpr StagedShape staged[] = {
    {.id = 61, .types = in::f32, .m = 128, .n = 128, .vecs = 4, .down = 2, .across = 4, .occupancy = 2},
    {.id = 62, .types = in::f32, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 4},
    {.id = 63, .types = in::c32, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 3},
    {.id = 64, .types = in::f64 | in::halves, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 2},
    {.id = 65, .types = in::c64, .m = 64, .n = 32, .vecs = 4, .down = 2, .across = 2, .occupancy = 2},
    {.id = 66, .types = in::i8, .m = 32, .n = 32, .vecs = 4, .down = 2, .across = 2, .occupancy = 4},
};

const Registered<KernelList> direct_list({"rdna", add_direct<Fma32, direct>});
const Registered<KernelList> staged_list({"rdna", add_staged<Fma32, staged>});
