// The 64-lane FMA tiles: all that GCN has, and what CDNA uses when it lacks an instruction or is told not to use it.
#include "kernels/gemm/mainloop/direct.hpp"
#include "targets/amd/simple_loop.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 10, .types = in::all, .m = 16, .n = 8, .rounds = 2, .waves = 4, .occupancy = 4},
};

// Two waves on a SIMD have 128 registers each, which leaves 32 for the sums.
// clang-format off
constexpr amd::PipelinedShape tiles[] = {
    {.id = 11, .types = in::f32 | in::narrow, .m = 64, .n = 128, .down = 1, .across = 4, .occupancy = 2, .step_bytes = 64},
    {.id = 12, .types = in::f64 | in::c32, .m = 64, .n = 64, .down = 1, .across = 4, .occupancy = 2, .step_bytes = 64},
    {.id = 13, .types = in::c64, .m = 32, .n = 64, .down = 1, .across = 4, .occupancy = 2, .step_bytes = 64},
};
// clang-format on

const Registered<KernelList> direct_list({"gcn", add_direct<Fma64, direct>});
const Registered<KernelList> list({"gcn", amd::add_pipelined<amd::Fma64Loop, tiles>});
