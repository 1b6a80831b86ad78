// GCN. The memory rate is 80% of an MI50's published one.
#include "targets/gcn/kernels.hpp"

using namespace rook;

const Registered<Target> target(
    {.families = {"gcn"}, .tuning = {.memory_bytes = 7.9}, .pack = gcn::pack, .trsm_block = gcn::trsm_block});
