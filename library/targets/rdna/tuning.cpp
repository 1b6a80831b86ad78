// RDNA. The memory rate is 80% of an RX 7900 XTX's published one.
#include "targets/gcn/kernels.hpp"

using namespace rook;

const Registered<Target> target({.families = {"rdna2", "rdna3", "rdna4"},
                                 .tuning = {.memory_bytes = 6.4},
                                 .pack = gcn::pack,
                                 .trsm_block = gcn::trsm_block});
