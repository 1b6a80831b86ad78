// GCN. The memory rate is 80% of an MI50's published one.
#include "targets/amd/config.hpp"

using namespace rook;

const Registered<Target> target({{"gcn"},
                                 {.memory_bytes = 7.9, .least_gemv_steps = 5, .least_gemv_row_bits = 3},
                                 amd::trsm_block});
