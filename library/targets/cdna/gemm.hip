// CDNA's tiles.
#include "arch/amd/mfma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/mainloop/staged.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 20, .types = in::all, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 4},
};

// With 64 KiB of LDS only one large tile fits on a compute unit, so it has two waves for each SIMD.
constexpr StagedShape staged[] = {
    {.id = 21, .types = in::all, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 3},
    {.id = 22, .types = in::f64 | in::c32, .m = 128, .n = 128, .vecs = 4, .down = 4, .across = 2, .occupancy = 1},
    {.id = 23, .types = in::f32 | in::narrow, .m = 256, .n = 128, .vecs = 4, .down = 4, .across = 2, .occupancy = 1},
    {.id = 24, .types = in::halves, .m = 256, .n = 128, .vecs = 8, .down = 4, .across = 2, .occupancy = 1},
};

const Registered<KernelList> direct_list({"cdna", add_direct<MfmaFor, direct>});
const Registered<KernelList> staged_list({"cdna", add_staged<MfmaFor, staged>});
