// GCN. The memory rate is 80% of an MI50's published one.
#include "targets/amd/kernels.hpp"

using namespace rook;

const Registered<Target> target({.families = {"gcn"},
                                 .tuning = {.memory_bytes = 7.9, .least_gemv_steps = 5, .least_gemv_row_bits = 3},
                                 .pack = amd::pack,
                                 .trsm_block = amd::trsm_block});
