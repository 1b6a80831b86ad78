// CDNA. tools/fit_costs.cpp has fitted these costs to modelled times, of about 60 random products on each chip. None
// was measured. Bands are as high as makes a square of the tiles that share an L2 cache.
#include "targets/amd/config.hpp"

using namespace rook;

// clang-format off
constexpr Tuning mi250x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 9.93, .narrow_load = 0.1, .step_busy = 2.28,
        .step_latency = 2360, .store_bytes = 25.3, .store_slot = 0.1, .item_busy = 0.384, .item_latency = 4610,
        .launch = 3960},
    .direct = {.fma_share = 0.161, .matrix_share = 1.05, .load_bytes = 31.4, .narrow_load = 9.01, .step_busy = 0.577,
        .step_latency = 543, .store_bytes = 126, .store_slot = 13.9, .item_busy = 106, .item_latency = 511,
        .launch = 10900},
    .own_mainloop = {.matrix_share = 1.02, .load_bytes = 104, .narrow_load = 1.41, .step_busy = 2.43,
        .step_latency = 1380, .store_bytes = 995, .store_slot = 15, .item_busy = 517, .item_latency = 5360,
        .launch = 7720},
    .fma_mainloop = {.fma_share = 0.85, .load_bytes = 30, .narrow_load = 1, .step_busy = 40, .step_latency = 1400,
        .store_bytes = 20, .store_slot = 10, .item_busy = 1200, .item_latency = 5000, .launch = 7500},
    .memory_bytes = 7.97, .cache_bytes = 11000, .unshared_bytes = 13.4, .fixup_latency = 3750, .fixup_bytes = 47.5,
    .partial_bytes = 594, .k_wave_busy = 800, .lone_wave_slowdown = 13.6, .band_rows = 1536, .least_gemv_steps = 5,
    .least_gemv_row_bits = 3, .symmetric_tiles_percent = 25};

constexpr Tuning mi300x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 3.27, .narrow_load = 0.1, .step_busy = 5.28,
        .step_latency = 2170, .store_bytes = 8.15, .store_slot = 0.1, .item_busy = 0.604, .item_latency = 3620,
        .launch = 3840},
    .direct = {.fma_share = 0.155, .matrix_share = 0.704, .load_bytes = 34.4, .narrow_load = 8.69, .step_busy = 0.541,
        .step_latency = 355, .store_bytes = 107, .store_slot = 18.4, .item_busy = 278, .item_latency = 4540,
        .launch = 8090},
    .own_mainloop = {.matrix_share = 1.01, .load_bytes = 40.4, .narrow_load = 0.212, .step_busy = 44,
        .step_latency = 1320, .store_bytes = 50.7, .store_slot = 7.6, .item_busy = 1300, .item_latency = 3960,
        .launch = 8760},
    .fma_mainloop = {.fma_share = 0.85, .load_bytes = 30, .narrow_load = 1, .step_busy = 40, .step_latency = 1400,
        .store_bytes = 20, .store_slot = 10, .item_busy = 1200, .item_latency = 5000, .launch = 7500},
    .memory_bytes = 7.85, .cache_bytes = 19700, .unshared_bytes = 22, .fixup_latency = 3490, .fixup_bytes = 53.4,
    .partial_bytes = 1060, .k_wave_busy = 490, .lone_wave_slowdown = 13.7, .band_rows = 1024, .last_cache_mib = 256,
    .least_gemv_steps = 5, .least_gemv_row_bits = 3, .symmetric_tiles_percent = 25};

constexpr Tuning mi355x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 4.88, .narrow_load = 0.1, .step_busy = 5.16,
        .step_latency = 2420, .store_bytes = 11.3, .store_slot = 0.1, .item_busy = 0.434, .item_latency = 2730,
        .launch = 3250},
    .direct = {.fma_share = 0.143, .matrix_share = 0.897, .load_bytes = 30.5, .narrow_load = 8.89, .step_busy = 1.6,
        .step_latency = 755, .store_bytes = 110, .store_slot = 9.26, .item_busy = 300, .item_latency = 3360,
        .launch = 10600},
    .own_mainloop = {.matrix_share = 1.01, .load_bytes = 56.5, .narrow_load = 0.241, .step_busy = 148,
        .step_latency = 1250, .store_bytes = 94.2, .store_slot = 9.98, .item_busy = 593, .item_latency = 3410,
        .launch = 10300},
    .fma_mainloop = {.fma_share = 0.85, .load_bytes = 30, .narrow_load = 1, .step_busy = 40, .step_latency = 1400,
        .store_bytes = 20, .store_slot = 10, .item_busy = 1200, .item_latency = 5000, .launch = 7500},
    .lds_mainloop = {.matrix_share = 1.09, .load_bytes = 121, .narrow_load = 0.224, .step_busy = 72.2,
        .step_latency = 753, .store_bytes = 244, .store_slot = 5.16, .item_busy = 3890, .item_latency = 1300,
        .launch = 20700},
    .memory_bytes = 12.8, .cache_bytes = 13900, .unshared_bytes = 25.7, .fixup_latency = 3600, .fixup_bytes = 57.2,
    .partial_bytes = 2170, .k_wave_busy = 562, .lone_wave_slowdown = 8.61, .band_rows = 1024, .last_cache_mib = 256,
    .least_gemv_steps = 5, .least_gemv_row_bits = 3, .symmetric_tiles_percent = 25};
// clang-format on

const Registered<Target> cdna2_target({{"cdna1", "cdna2"}, mi250x, amd::trsm_block});
const Registered<Target> cdna3_target({{"cdna3"}, mi300x, amd::trsm_block});
const Registered<Target> cdna4_target({{"cdna4"}, mi355x, amd::trsm_block});
