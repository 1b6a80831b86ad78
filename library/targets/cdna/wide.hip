// The tiles for single and double precision: for large, middle and thin products.
#include "targets/cdna/woven_loop.hpp"

using namespace rook;

constexpr amd::PipelinedShape tiles[] = {
    {.id = 40, .types = in::f32 | in::f64, .m = 128, .n = 128, .down = 2, .across = 2, .occupancy = 2},
    {.id = 41, .types = in::f32 | in::f64 | in::c32, .m = 128, .n = 64, .down = 2, .across = 2, .occupancy = 2},
    {.id = 42, .types = in::f32 | in::f64, .m = 64, .n = 64, .down = 2, .across = 2, .occupancy = 4},
    {.id = 43, .types = in::c32 | in::c64, .m = 64, .n = 64, .down = 2, .across = 2, .occupancy = 2},
    {.id = 44, .types = in::f32 | in::f64, .m = 64, .n = 16, .down = 4, .across = 1, .occupancy = 4},
};

const Registered<KernelList> list({"cdna", amd::add_pipelined<cdna::WovenLoop, tiles>});
