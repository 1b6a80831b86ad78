#pragma once

#include "targets/gcn/kernels.hpp"

namespace rook::cdna {

void trsm_block(Queue& queue, const TriangularProblem& problem);

}  // namespace rook::cdna
