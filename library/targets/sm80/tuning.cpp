// NVIDIA chips without wgmma. The memory rates are 90% of the published ones of an A100, B200 and RTX 4090.
#include "targets/sm80/kernels.hpp"

using namespace rook;

const Registered<Target> ampere(
    {.families = {"sm80"}, .tuning = {.memory_bytes = 12}, .pack = sm80::pack, .trsm_block = sm80::trsm_block});
const Registered<Target> blackwell(
    {.families = {"sm100"}, .tuning = {.memory_bytes = 25}, .pack = sm80::pack, .trsm_block = sm80::trsm_block});
const Registered<Target> consumer({.families = {"sm86", "sm120"},
                                   .tuning = {.memory_bytes = 2.8},
                                   .pack = sm80::pack,
                                   .trsm_block = sm80::trsm_block});
