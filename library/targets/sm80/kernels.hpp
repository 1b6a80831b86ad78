// The kernels that later NVIDIA families share.
#pragma once

#include "runtime/target.hpp"

namespace rook::sm80 {

void pack(Queue& queue, const PackProblem& problem);
void trsm_block(Queue& queue, const TriangularProblem& problem);

}  // namespace rook::sm80
