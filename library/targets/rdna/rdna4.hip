// RDNA4's tiles on WMMA.
#include "arch/amd/wmma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"
#include "targets/amd/simple_loop.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 80, .types = in::narrow, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 8},
};

constexpr amd::PipelinedShape tiles[] = {
    {.id = 81, .types = in::narrow, .m = 128, .n = 128, .down = 2, .across = 2, .occupancy = 4},
    {.id = 82, .types = in::narrow, .m = 64, .n = 64, .down = 2, .across = 2, .occupancy = 8},
    {.id = 83, .types = in::halves, .m = 64, .n = 32, .down = 2, .across = 2, .occupancy = 8},
};

template <class T, amd::PipelinedShape Shape> using Loop = amd::SimpleLoop<T, WmmaRdna4<T>, Shape>;
const Registered<KernelList> direct_list({"rdna4", add_direct<WmmaRdna4, direct>});
const Registered<KernelList> list({"rdna4", amd::add_pipelined<Loop, tiles>});
