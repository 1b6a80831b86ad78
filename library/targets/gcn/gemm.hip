// The 64-lane FMA tiles: all that GCN has, and what CDNA uses when it lacks an instruction or is told not to use it.
#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/mainloop/staged.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 10, .types = in::all, .m = 16, .n = 8, .rounds = 2, .waves = 4, .occupancy = 4},
};

// Two waves on a SIMD have 128 registers each.
constexpr StagedShape staged[] = {
    {.id = 11, .types = in::f32, .m = 128, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 2},
    {.id = 12,
     .types = in::f64 | in::c32 | in::halves,
     .m = 64,
     .n = 64,
     .vecs = 4,
     .down = 2,
     .across = 2,
     .occupancy = 2},
    {.id = 13, .types = in::c64 | in::i8, .m = 32, .n = 32, .vecs = 8, .down = 2, .across = 2, .occupancy = 2},
};

const Registered<KernelList> direct_list({"gcn", add_direct<Fma64, direct>});
const Registered<KernelList> staged_list({"gcn", add_staged<Fma64, staged>});
