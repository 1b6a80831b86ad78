// The launchers of level 1. Vectors are as the caller gave them: the launchers see to negative increments.
#pragma once

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"

namespace rook {

// A batch of vectors of one length and type, or two such batches.
struct Vectors {
  Size n, batch_count;
  Operand x, y = {};

  // Element i of each vector is then at i * step.
  Vectors from_first() const { return {n, batch_count, x.from_first_of(n), y.from_first_of(n)}; }
};

void copy(Queue& queue, const Vectors& vectors);
void swap(Queue& queue, const Vectors& vectors);
void scal(Queue& queue, const Vectors& vectors, const Scalar& alpha);
void axpy(Queue& queue, const Vectors& vectors, const Scalar& alpha);
void rot(Queue& queue, const Vectors& vectors, const Scalar& c, const Scalar& s);
void rotm(Queue& queue, const Vectors& vectors, const Operand& param);  // one param if it is on the host

// These give zero for n <= 0, and wait for results that belong on the host.
void dot(Queue& queue, const Vectors& vectors, bool conjugate_x, const Results& results);
void asum(Queue& queue, const Vectors& vectors, const Results& results);
void nrm2(Queue& queue, const Vectors& vectors, const Results& results);
void find_extreme(Queue& queue, const Vectors& vectors, bool least, const Results& results);

// These work on the host or on the device, as the pointer mode says.
struct Givens {
  Operand a, b, c, s;
};
struct ModifiedGivens {
  Operand d1, d2, x1, y1, param;
};
void rotg(Queue& queue, const Givens& rotations, Size batch_count);
void rotmg(Queue& queue, const ModifiedGivens& rotations, Size batch_count);

}  // namespace rook
