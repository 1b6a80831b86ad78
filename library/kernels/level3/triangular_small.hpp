// Small triangles, in one launch and without workspace.
#pragma once

#include "kernels/level3/level3.hpp"

namespace rook {

// The largest triangle that one thread works through.
inline constexpr int thread_order = 16;

enum class Task : std::uint8_t {
  multiply,
  solve,
  invert,  // each diagonal block of that order, in a triangle of any order
};

void triangular_small(Queue& queue, const TriangularProblem& problem, Task task);

// A block of the other kernel, trsm_block, takes at least this many vectors.
inline constexpr int block_vectors = 32;

}  // namespace rook
