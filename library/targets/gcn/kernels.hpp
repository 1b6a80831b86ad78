// The kernels that later AMD families share.
#pragma once

#include "runtime/target.hpp"

namespace rook::gcn {

void pack(Queue& queue, const PackProblem& problem);
void trsm_block(Queue& queue, const TriangularProblem& problem);

}  // namespace rook::gcn
