// The tiles for large products of 16-bit and 8-bit inputs.
#include "targets/cdna/woven_loop.hpp"

using namespace rook;

#if defined(ROOK_AMD) && __clang_major__ < 22
constexpr int in_largest = 0;  // clang 19 spills it
#else
constexpr int in_largest = in::narrow;
#endif

constexpr amd::PipelinedShape tiles[] = {
    // The largest that fit the registers, where loads and LDS are the limit.
    {.id = 25, .types = in_largest, .m = 256, .n = 224, .down = 4, .across = 2, .occupancy = 1, .on = {3, 3}},
    {.id = 26, .types = in::narrow, .m = 256, .n = 160, .down = 4, .across = 2, .occupancy = 1, .on = {3, 3}},
    // Two blocks hide each other's starts and ends.
    {.id = 28, .types = in::narrow, .m = 128, .n = 128, .down = 2, .across = 2, .occupancy = 2},
};

const Registered<KernelList> list({"cdna", amd::add_pipelined<cdna::WovenLoop, tiles>});
