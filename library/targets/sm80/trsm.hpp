#pragma once

#include "runtime/target.hpp"

namespace rook::sm80 {

void trsm_block(Queue& queue, const TriangularProblem& problem);  // for all NVIDIA families

}  // namespace rook::sm80
