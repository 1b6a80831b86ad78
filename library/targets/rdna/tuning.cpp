// RDNA. tools/fit_costs.cpp has fitted these costs to modelled times. None was measured. RDNA1 and RDNA2 take RDNA3's.
// No fitted product was packed, so that launch has the price of the elementwise kernel's.
#include "targets/amd/config.hpp"

using namespace rook;

// clang-format off
constexpr Tuning rx7900xtx{
    .elementwise = {.fma_share = 1.3, .load_bytes = 99.5, .narrow_load = 0.1, .step_busy = 2.13, .step_latency = 894,
        .store_bytes = 11.4, .store_slot = 0.1, .item_busy = 17, .item_latency = 1200, .launch = 15800},
    .direct = {.fma_share = 1.02, .matrix_share = 0.488, .load_bytes = 17.9, .narrow_load = 17.1, .step_busy = 0.128,
        .step_latency = 6.94, .store_bytes = 78.7, .store_slot = 17.2, .item_busy = 7.18, .item_latency = 74.7,
        .launch = 11900},
    .own_mainloop = {.matrix_share = 0.955, .load_bytes = 62.1, .narrow_load = 0.688, .step_busy = 79.1,
        .step_latency = 1530, .store_bytes = 118, .store_slot = 2.03, .item_busy = 241, .item_latency = 3320,
        .launch = 8890},
    .fma_mainloop = {.fma_share = 0.977, .load_bytes = 64, .narrow_load = 0.9, .step_busy = 4.03,
        .step_latency = 1410, .store_bytes = 136, .store_slot = 0.911, .item_busy = 88.8, .item_latency = 3900,
        .launch = 11100},
    .memory_bytes = 8.02, .cache_bytes = 13400, .unshared_bytes = 30, .pack_launch = 15000,
    .fixup_latency = 2250, .fixup_bytes = 33.9, .partial_bytes = 573, .k_wave_busy = 8.3, .lone_wave_slowdown = 16.5,
    .band_rows = 2048, .last_cache_mib = 96, .least_gemv_steps = 5, .least_gemv_row_bits = 3,
    .symmetric_tiles_percent = 25};

constexpr Tuning rx9070xt{
    .elementwise = {.fma_share = 1.72, .load_bytes = 31.3, .narrow_load = 0.1, .step_busy = 0.907,
        .step_latency = 1090, .store_bytes = 16, .store_slot = 0.1, .item_busy = 0.6, .item_latency = 6870,
        .launch = 15400},
    .direct = {.fma_share = 0.999, .matrix_share = 0.8, .load_bytes = 23.2, .narrow_load = 10.8, .step_busy = 0.185,
        .step_latency = 263, .store_bytes = 181, .store_slot = 0.583, .item_busy = 3.87, .item_latency = 580,
        .launch = 13400},
    .own_mainloop = {.matrix_share = 0.892, .load_bytes = 65.5, .narrow_load = 0.488, .step_busy = 193,
        .step_latency = 1530, .store_bytes = 174, .store_slot = 3.15, .item_busy = 238, .item_latency = 2920,
        .launch = 10400},
    .fma_mainloop = {.fma_share = 0.964, .load_bytes = 95.4, .narrow_load = 0.888, .step_busy = 4.03,
        .step_latency = 1500, .store_bytes = 198, .store_slot = 0.541, .item_busy = 90.7, .item_latency = 2660,
        .launch = 12900},
    .memory_bytes = 6.5, .cache_bytes = 18900, .unshared_bytes = 24.5, .pack_launch = 15000,
    .fixup_latency = 2150, .fixup_bytes = 30.9, .partial_bytes = 854, .k_wave_busy = 7.32, .lone_wave_slowdown = 14.2,
    .band_rows = 2048, .last_cache_mib = 64, .least_gemv_steps = 5, .least_gemv_row_bits = 3,
    .symmetric_tiles_percent = 25};
// clang-format on

const Registered<Target> rdna3_target({{"rdna2", "rdna3"}, rx7900xtx, amd::trsm_block});
const Registered<Target> rdna4_target({{"rdna4"}, rx9070xt, amd::trsm_block});
