// The 32-lane FMA tiles: all that RDNA1 and RDNA2 have, and the wider types of later ones.
#include "kernels/gemm/mainloop/direct.hpp"
#include "targets/amd/simple_loop.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 60, .types = in::f64 | in::c64 | in::narrow, .m = 16, .n = 8, .rounds = 2, .waves = 4, .occupancy = 4},
};

// clang-format off
constexpr amd::PipelinedShape tiles[] = {
    // A lane has 8 x 16 sums. With fewer, LDS is the limit sooner.
    {.id = 61, .types = in::f32, .m = 128, .n = 128, .down = 1, .across = 4, .occupancy = 6, .step_bytes = 64},
    {.id = 62, .types = in::f32 | in::narrow, .m = 128, .n = 64, .down = 1, .across = 4, .occupancy = 6, .step_bytes = 64},
    {.id = 63, .types = in::f32, .m = 128, .n = 16, .down = 2, .across = 1, .occupancy = 12, .step_bytes = 64},
    {.id = 65, .types = in::c32, .m = 128, .n = 64, .down = 2, .across = 2, .occupancy = 4, .step_bytes = 64},
    // Double precision is so slow that small tiles hide all else.
    {.id = 64, .types = in::f64 | in::c64, .m = 32, .n = 32, .down = 1, .across = 2, .occupancy = 12},
};
// clang-format on

const Registered<KernelList> direct_list({"rdna", add_direct<Fma32, direct>});
const Registered<KernelList> list({"rdna", amd::add_pipelined<amd::Fma32Loop, tiles>});
