// The direct mainloop on MFMA: for small products, and those that CDNA's own mainloop does not accept.
#include "arch/amd/mfma.hpp"
#include "kernels/gemm/mainloop/direct.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 20, .types = in::all, .m = 16, .n = 16, .rounds = 2, .waves = 4, .occupancy = 4},
};

const Registered<KernelList> direct_list({"cdna", add_direct<MfmaFor, direct>});
