// The kernels that all AMD families share.
#pragma once

#include "runtime/target.hpp"

namespace rook::amd {

void pack(Queue& queue, const PackProblem& problem);
void trsm_block(Queue& queue, const TriangularProblem& problem);

}  // namespace rook::amd
