// CDNA. tools/fit_costs.cpp has fitted these costs to modelled times, of about 60 random products on each chip. None
// was measured. Bands are as high as makes a square of the tiles that share an L2 cache.
#include "targets/cdna/kernels.hpp"

using namespace rook;

// clang-format off
constexpr Tuning mi250x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 10, .narrow_load = 0.1, .step_busy = 3.17, .step_latency = 1340,
        .store_bytes = 25.3, .store_slot = 0.1, .item_busy = 0.384, .item_latency = 3020, .launch = 4650},
    .direct = {.fma_share = 0.32, .matrix_share = 0.721, .load_bytes = 30.5, .narrow_load = 9.44, .step_busy = 48,
        .step_latency = 1770, .store_bytes = 8.15, .store_slot = 41, .item_busy = 277, .item_latency = 937,
        .launch = 6920},
    .staged = {.fma_share = 0.85, .matrix_share = 0.88, .load_bytes = 30, .narrow_load = 4.2, .step_busy = 63,
        .step_latency = 3330, .store_bytes = 5.54, .store_slot = 17.2, .item_busy = 64.5, .item_latency = 5480,
        .launch = 4800},
    .own_mainloop = {.matrix_share = 1.08, .load_bytes = 69.6, .narrow_load = 1.53, .step_busy = 7.68,
        .step_latency = 1410, .store_bytes = 26.7, .store_slot = 13.3, .item_busy = 1150, .item_latency = 4830,
        .launch = 7500},
    .memory_bytes = 8.69, .cache_bytes = 9630, .unshared_bytes = 12.8, .fixup_latency = 4530, .fixup_bytes = 31.7,
    .partial_bytes = 590, .k_wave_busy = 632, .lone_wave_slowdown = 9.31, .band_rows = 1536};

constexpr Tuning mi300x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 7.22, .narrow_load = 0.1, .step_busy = 7.81, .step_latency = 963,
        .store_bytes = 8.15, .store_slot = 0.1, .item_busy = 0.604, .item_latency = 5410, .launch = 3850},
    .direct = {.fma_share = 0.32, .matrix_share = 1.05, .load_bytes = 34.7, .narrow_load = 7.85, .step_busy = 45.2,
        .step_latency = 1770, .store_bytes = 48.2, .store_slot = 57.7, .item_busy = 497, .item_latency = 2650,
        .launch = 6450},
    .staged = {.fma_share = 0.85, .matrix_share = 0.88, .load_bytes = 30, .narrow_load = 4.2, .step_busy = 63,
        .step_latency = 4240, .store_bytes = 4.53, .store_slot = 14.3, .item_busy = 43, .item_latency = 8160,
        .launch = 3220},
    .own_mainloop = {.matrix_share = 1.1, .load_bytes = 31.9, .narrow_load = 0.318, .step_busy = 44,
        .step_latency = 1170, .store_bytes = 12, .store_slot = 7.71, .item_busy = 1360, .item_latency = 5550,
        .launch = 7500},
    .memory_bytes = 8.06, .cache_bytes = 8790, .unshared_bytes = 35.3, .fixup_latency = 4010, .fixup_bytes = 34,
    .partial_bytes = 706, .k_wave_busy = 685, .lone_wave_slowdown = 11.6, .band_rows = 1024};

constexpr Tuning mi355x{
    .elementwise = {.fma_share = 0.52, .load_bytes = 7.32, .narrow_load = 0.1, .step_busy = 6.17, .step_latency = 974,
        .store_bytes = 11.3, .store_slot = 0.1, .item_busy = 0.434, .item_latency = 3360, .launch = 6720},
    .direct = {.fma_share = 0.32, .matrix_share = 1.05, .load_bytes = 32.6, .narrow_load = 7.15, .step_busy = 34.1,
        .step_latency = 1930, .store_bytes = 49.1, .store_slot = 37.7, .item_busy = 617, .item_latency = 3350,
        .launch = 6450},
    .staged = {.fma_share = 0.85, .matrix_share = 0.88, .load_bytes = 30, .narrow_load = 4.2, .step_busy = 63,
        .step_latency = 2250, .store_bytes = 6.71, .store_slot = 14.3, .item_busy = 64.5, .item_latency = 8160,
        .launch = 4800},
    .own_mainloop = {.matrix_share = 1.05, .load_bytes = 121, .narrow_load = 0.852, .step_busy = 72.2,
        .step_latency = 1130, .store_bytes = 16.4, .store_slot = 7.06, .item_busy = 1420, .item_latency = 4300,
        .launch = 9340},
    .memory_bytes = 12.6, .cache_bytes = 9570, .unshared_bytes = 35.1, .fixup_latency = 3890, .fixup_bytes = 32.6,
    .partial_bytes = 977, .k_wave_busy = 800, .lone_wave_slowdown = 13, .band_rows = 1024};
// clang-format on

const Registered<Target> cdna2_target({{"cdna1", "cdna2"}, mi250x, gcn::pack, cdna::trsm_block});
const Registered<Target> cdna3_target({{"cdna3"}, mi300x, gcn::pack, cdna::trsm_block});
const Registered<Target> cdna4_target({{"cdna4"}, mi355x, gcn::pack, cdna::trsm_block});
