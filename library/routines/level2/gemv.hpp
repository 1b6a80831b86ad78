#pragma once

#include "kernels/level2/matvec.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// y = alpha op(A) x + beta y
struct Gemv {
  Op trans;
  Size m, n;
  Scalar alpha;
  Operand A, x;
  Scalar beta;
  Operand y;
  Size batch_count = 1;

  bool transposed() const { return trans != rocblas_operation_none; }
  Size x_length() const { return transposed() ? m : n; }
  Size y_length() const { return transposed() ? n : m; }

  void describe(auto& arg) {
    arg.option(names::trans_a, trans);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a, A, Shape::matrix(m, n), input_times(alpha));
    arg.operand(names::x, x, Shape::vector(x_length()), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::y, y, Shape::vector(y_length()), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.options().sizes().require(A.step >= 1, rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0 || batch_count == 0).resolve_batch_scalars();
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
  }

  void run(Queue& queue) const {
    const Operand result = y.from_first_of(y_length());
    matvec(queue, {transposed(), trans == rocblas_operation_conjugate_transpose, false, m, n, alpha, A,
                   x.from_first_of(x_length()), beta, result, result, batch_count});
  }

  void adjust(auto& log) const {
    if (bytes_of(A.type) == 2) log.bench_types({{"a_type", A.type}, {"c_type", y.type}, {"compute_type", alpha.type}});
  }
};

}  // namespace rook::routines
