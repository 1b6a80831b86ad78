// RDNA3's tiles on WMMA. Its fragments are twice as large as RDNA4's, which leaves registers for only half the step.
#include "arch/amd/wmma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"
#include "targets/amd/simple_loop.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 70, .types = in::narrow, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 8},
};

constexpr amd::PipelinedShape tiles[] = {
    {.id = 71, .types = in::narrow, .m = 128, .n = 128, .down = 2, .across = 2, .occupancy = 6, .step_bytes = 64},
    {.id = 72, .types = in::narrow, .m = 64, .n = 64, .down = 2, .across = 2, .occupancy = 8},
    {.id = 73, .types = in::halves, .m = 64, .n = 32, .down = 2, .across = 2, .occupancy = 8},
};

template <class T, amd::PipelinedShape Shape> using Loop = amd::SimpleLoop<T, WmmaRdna3<T>, Shape>;
const Registered<KernelList> direct_list({"rdna3", add_direct<WmmaRdna3, direct>});
const Registered<KernelList> list({"rdna3", amd::add_pipelined<Loop, tiles>});
