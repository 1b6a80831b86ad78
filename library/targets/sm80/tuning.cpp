// NVIDIA chips without wgmma. The memory rates are 90% of the published ones of an A100, B200 and RTX 4090.
#include "targets/sm80/trsm.hpp"

using namespace rook;

const Registered<Target> ampere({{"sm80"}, {.memory_bytes = 12}, sm80::trsm_block});
const Registered<Target> blackwell({{"sm100"}, {.memory_bytes = 25}, sm80::trsm_block});
const Registered<Target> consumer({{"sm86", "sm120"}, {.memory_bytes = 2.8}, sm80::trsm_block});
