// The kernels in which the recursions on a triangle end. Each is one launch, and takes no workspace.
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

void act_in_threads(Queue& queue, const TriangularProblem& problem, Task task);

// For any order. A block takes at least this many vectors.
inline constexpr int block_vectors = 32;
void solve_in_blocks(Queue& queue, const TriangularProblem& problem);

}  // namespace rook
