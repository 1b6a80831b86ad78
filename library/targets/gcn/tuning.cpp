// GCN. The memory rate is 80% of an MI50's published one. The mainloop's costs are those that CDNA has for it.
#include "targets/amd/config.hpp"

using namespace rook;

// clang-format off
constexpr Tuning mi50{
    .fma_mainloop = {.fma_share = 0.85, .load_bytes = 30, .narrow_load = 1, .step_busy = 40, .step_latency = 1400,
        .store_bytes = 20, .store_slot = 10, .item_busy = 1200, .item_latency = 5000, .launch = 7500},
    .memory_bytes = 7.9, .least_gemv_steps = 5, .least_gemv_row_bits = 3};
// clang-format on

const Registered<Target> target({{"gcn"}, mi50, amd::trsm_block});
