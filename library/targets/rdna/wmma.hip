// RDNA's tiles on WMMA. RDNA3 and RDNA4 have the same ones, in different instructions.
#include "arch/amd/wmma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/mainloop/staged.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 70, .types = in::narrow, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 8},
};

constexpr StagedShape staged[] = {
    {.id = 71, .types = in::narrow, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 6},
    {.id = 72, .types = in::narrow, .m = 128, .n = 128, .vecs = 4, .down = 2, .across = 4, .occupancy = 2},
};

constexpr DirectShape direct4[] = {
    {.id = 80, .types = in::narrow, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 8},
};

constexpr StagedShape staged4[] = {
    {.id = 81, .types = in::narrow, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 6},
    {.id = 82, .types = in::narrow, .m = 128, .n = 128, .vecs = 4, .down = 2, .across = 4, .occupancy = 2},
};

const Registered<KernelList> direct_list({"rdna3", add_direct<WmmaRdna3, direct>});
const Registered<KernelList> staged_list({"rdna3", add_staged<WmmaRdna3, staged>});
const Registered<KernelList> direct4_list({"rdna4", add_direct<WmmaRdna4, direct4>});
const Registered<KernelList> staged4_list({"rdna4", add_staged<WmmaRdna4, staged4>});
