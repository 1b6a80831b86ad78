// RDNA. tools/fit_costs.cpp has fitted these costs to modelled times. None was measured. RDNA1 and RDNA2 take RDNA3's.
#include "targets/amd/config.hpp"

using namespace rook;

// clang-format off
constexpr Tuning rx7900xtx{
    .elementwise = {.fma_share = 1.3, .load_bytes = 99.5, .narrow_load = 0.1, .step_busy = 2.13, .step_latency = 894,
        .store_bytes = 11.4, .store_slot = 0.1, .item_busy = 17, .item_latency = 1800, .launch = 15800},
    .direct = {.fma_share = 1.02, .matrix_share = 0.488, .load_bytes = 17.9, .narrow_load = 17.6, .step_busy = 0.192,
        .step_latency = 15.5, .store_bytes = 78.7, .store_slot = 11.5, .item_busy = 7.18, .item_latency = 112,
        .launch = 11900},
    .own_mainloop = {.matrix_share = 0.942, .load_bytes = 56.2, .narrow_load = 0.688, .step_busy = 72.3,
        .step_latency = 1890, .store_bytes = 48.6, .store_slot = 1.52, .item_busy = 140, .item_latency = 4880,
        .launch = 7500},
    .fma_mainloop = {.fma_share = 0.883, .load_bytes = 64, .narrow_load = 0.9, .step_busy = 6.05,
        .step_latency = 2080, .store_bytes = 163, .store_slot = 0.761, .item_busy = 88.8, .item_latency = 5240,
        .launch = 9720},
    .memory_bytes = 8.02, .cache_bytes = 8940, .unshared_bytes = 30, .fixup_latency = 2400, .fixup_bytes = 33.9,
    .partial_bytes = 382, .k_wave_busy = 8.3, .lone_wave_slowdown = 16.5, .band_rows = 2048, .last_cache_mib = 96,
    .least_gemv_steps = 5, .least_gemv_row_bits = 3, .symmetric_tiles_percent = 25};

constexpr Tuning rx9070xt{
    .elementwise = {.fma_share = 1.72, .load_bytes = 31.3, .narrow_load = 0.1, .step_busy = 0.907,
        .step_latency = 1090, .store_bytes = 16, .store_slot = 0.1, .item_busy = 0.6, .item_latency = 6870,
        .launch = 15400},
    .direct = {.fma_share = 0.965, .matrix_share = 0.8, .load_bytes = 23.2, .narrow_load = 11.2, .step_busy = 0.185,
        .step_latency = 290, .store_bytes = 181, .store_slot = 0.583, .item_busy = 3.87, .item_latency = 864,
        .launch = 13400},
    .own_mainloop = {.matrix_share = 0.865, .load_bytes = 59.6, .narrow_load = 0.488, .step_busy = 176,
        .step_latency = 1840, .store_bytes = 83.2, .store_slot = 2.46, .item_busy = 115, .item_latency = 4410,
        .launch = 9410},
    .fma_mainloop = {.fma_share = 0.922, .load_bytes = 95.4, .narrow_load = 0.9, .step_busy = 6.05,
        .step_latency = 2030, .store_bytes = 132, .store_slot = 1.21, .item_busy = 90.7, .item_latency = 4380,
        .launch = 12400},
    .memory_bytes = 6.45, .cache_bytes = 12600, .unshared_bytes = 23, .fixup_latency = 1770, .fixup_bytes = 29.7,
    .partial_bytes = 854, .k_wave_busy = 7.32, .lone_wave_slowdown = 13.3, .band_rows = 2048, .last_cache_mib = 64,
    .least_gemv_steps = 5, .least_gemv_row_bits = 3, .symmetric_tiles_percent = 25};
// clang-format on

const Registered<Target> rdna3_target({{"rdna2", "rdna3"}, rx7900xtx, amd::trsm_block});
const Registered<Target> rdna4_target({{"rdna4"}, rx9070xt, amd::trsm_block});
