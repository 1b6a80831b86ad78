// CDNA. The memory rates are 80% of the published ones of an MI250X and an MI300X.
#include "targets/cdna/kernels.hpp"

using namespace rook;

const Registered<Target> mi200(
    {.families = {"cdna1", "cdna2"}, .tuning = {.memory_bytes = 7}, .pack = gcn::pack, .trsm_block = cdna::trsm_block});
const Registered<Target> mi300({.families = {"cdna3", "cdna4"},
                                .tuning = {.memory_bytes = 6.6},
                                .pack = gcn::pack,
                                .trsm_block = cdna::trsm_block});
