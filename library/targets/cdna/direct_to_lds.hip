// CDNA4's tiles for large products of 16-bit and 8-bit inputs.
#include "targets/cdna/lds_loop.hpp"

using namespace rook;

constexpr amd::PipelinedShape tiles[] = {
    {.id = 30, .types = in::narrow, .m = 256, .n = 256, .down = 4, .across = 2, .occupancy = 1, .on = {4, 4}},
};

const Registered<KernelList> list({"cdna", amd::add_pipelined<cdna::LdsLoop, tiles>});
