// The launchers of level 1. Vectors are as the caller gave them: the launchers see to negative increments.
#pragma once

#include "kernels/operands.hpp"
#include "kernels/queue.hpp"

namespace rook {

// A batch of vectors of one length and type, or two such batches.
struct Vectors {
  Size n, batch_count;
  Operand x, y = {};

  // Element i of each vector is then at i * step.
  Vectors from_first() const { return {n, batch_count, x.from_first_of(n), y.from_first_of(n)}; }
};

void copy(Queue& queue, const Vectors& vectors);
void exchange(Queue& queue, const Vectors& vectors);
void scale(Queue& queue, const Vectors& vectors, const Scalar& alpha);
void add_multiple(Queue& queue, const Vectors& vectors, const Scalar& alpha);
void rotate(Queue& queue, const Vectors& vectors, const Scalar& c, const Scalar& s);
void rotate_modified(Queue& queue, const Vectors& vectors, const Operand& param);  // one param if it is on the host

// These give zero for n <= 0, and wait for results that belong on the host.
void dot(Queue& queue, const Vectors& vectors, bool conjugate_x, const Results& results);
void sum_magnitudes(Queue& queue, const Vectors& vectors, const Results& results);
void norm(Queue& queue, const Vectors& vectors, const Results& results);
void find_extreme(Queue& queue, const Vectors& vectors, bool least, const Results& results);

// These work on the host or on the device, as the pointer mode says.
struct Givens {
  Operand a, b, c, s;
};
struct ModifiedGivens {
  Operand d1, d2, x1, y1, param;
};
void construct(Queue& queue, const Givens& rotations, Size batch_count);
void construct(Queue& queue, const ModifiedGivens& rotations, Size batch_count);

}  // namespace rook
