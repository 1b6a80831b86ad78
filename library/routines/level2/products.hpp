#pragma once

#include "kernels/level2/level2.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// rocBLAS refuses more columns or diagonals than this in gbmv_64, sbmv_64 and hbmv_64, and its tests rely on that.
inline constexpr Size band_limit = INT32_MAX;

// y = alpha op(A) x + beta y, for a band matrix
struct Gbmv {
  Op trans;
  Size m, n, kl, ku;
  Scalar alpha;
  Operand A, x;
  Scalar beta;
  Operand y;
  Size batch_count = 1;

  Shape shape() const { return Shape::matrix(m, n).banded(kl, ku); }
  Size x_length() const { return trans == rocblas_operation_none ? n : m; }
  Size y_length() const { return trans == rocblas_operation_none ? m : n; }

  void describe(auto& arg) {
    arg.option(names::trans_a, trans);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.size(names::kl, kl);
    arg.size(names::ku, ku);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a, A, shape(), input_times(alpha));
    arg.operand(names::x, x, Shape::vector(x_length()), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::y, y, Shape::vector(y_length()), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.no_workspace().options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars();
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
    checks.require(std::max({n, kl, ku}) <= band_limit, rocblas_status_invalid_size);
  }

  void run(Queue& queue) const {
    multiply_general(
        queue, trans,
        {View::of(A, shape()), alpha, x.from_first_of(x_length()), beta, y.from_first_of(y_length()), batch_count});
  }
  void adjust(auto& /*log*/) const {}
};

// y = alpha A x + beta y, for a symmetric or Hermitian matrix in any layout
struct Symv {
  Fill uplo;
  Size n, k = 0;
  Scalar alpha;
  Operand A, x;
  Scalar beta;
  Operand y;
  Size batch_count = 1;
  Layout layout = Layout::dense;
  bool hermitian = false;

  Shape shape() const { return Shape::symmetric(uplo, n, hermitian).stored_as(layout, k); }

  void describe(auto& arg) {
    arg.option(names::uplo, uplo);
    arg.size(names::n, n);
    if (layout == Layout::band) arg.size(names::k, k);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a_in(layout), A, shape(), input_times(alpha));
    arg.operand(names::x, x, Shape::vector(n), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::y, y, Shape::vector(n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.report_while_sizing(layout == Layout::dense)
        .options()
        .sizes()
        .require(A.step >= 1, rocblas_status_invalid_size);
    checks.done_if(n == 0 || batch_count == 0).resolve_scalars(!hermitian || layout == Layout::dense);
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
    checks.require(layout != Layout::band || std::max(n, k) <= band_limit, rocblas_status_invalid_size);
  }

  void run(Queue& queue) const {
    multiply_symmetric(queue, {View::of(A, shape()), alpha, x.from_first_of(n), beta, y.from_first_of(n), batch_count});
  }

  void adjust(auto& log) const {
    if (hermitian && log.entry.form == Form::strided_batched) log.profile.relabel("k", "k");
  }
};

}  // namespace rook::routines
