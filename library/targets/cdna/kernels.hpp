#pragma once

#include "targets/amd/kernels.hpp"

namespace rook::cdna {

void trsm_block(Queue& queue, const TriangularProblem& problem);

}  // namespace rook::cdna
