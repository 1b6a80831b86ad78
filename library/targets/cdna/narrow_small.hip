// The tiles for middle and thin products of 16-bit and 8-bit inputs.
#include "targets/cdna/woven_loop.hpp"

using namespace rook;

constexpr amd::PipelinedShape tiles[] = {
    {.id = 32, .types = in::halves, .m = 128, .n = 64, .down = 2, .across = 2, .occupancy = 2},
    {.id = 33, .types = in::narrow, .m = 64, .n = 64, .down = 2, .across = 2, .occupancy = 4},
    {.id = 34, .types = in::halves, .m = 64, .n = 32, .down = 4, .across = 1, .occupancy = 4},
    {.id = 35, .types = in::halves, .m = 64, .n = 16, .down = 4, .across = 1, .occupancy = 4},
};

const Registered<KernelList> list({"cdna", amd::add_pipelined<cdna::WovenLoop, tiles>});
