#pragma once

#include "kernels/level2/level2.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// rocBLAS refuses more columns or diagonals than this in gbmv_64, sbmv_64 and hbmv_64, and its tests rely on that.
inline constexpr Size band_limit = INT32_MAX;

// y = alpha op(A) x + beta y, for a dense or band matrix
struct Gemv {
  Op trans;
  Size m, n, kl = 0, ku = 0;
  Scalar alpha;
  Operand A, x;
  Scalar beta;
  Operand y;
  Size batch_count = 1;
  bool banded = false;

  Shape shape() const { return banded ? Shape::matrix(m, n).banded(kl, ku) : Shape::matrix(m, n); }
  bool transposed() const { return trans != rocblas_operation_none; }
  Size x_length() const { return transposed() ? m : n; }
  Size y_length() const { return transposed() ? n : m; }

  void describe(auto& arg) {
    arg.option(names::trans_a, trans);
    arg.size(names::m, m);
    arg.size(names::n, n);
    if (banded) arg.size(names::kl, kl);
    if (banded) arg.size(names::ku, ku);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a, A, shape(), input_times(alpha));
    arg.operand(names::x, x, Shape::vector(x_length()), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::y, y, Shape::vector(y_length()), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    if (banded) checks.no_workspace();
    checks.options().sizes().require(A.step >= 1, rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars(!banded);
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
    checks.require(!banded || std::max({n, kl, ku}) <= band_limit, rocblas_status_invalid_size);
  }

  void run(Queue& queue) const {
    const Operand in = x.from_first_of(x_length()), out = y.from_first_of(y_length());
    if (banded) return multiply_general(queue, trans, {View::of(A, shape()), alpha, in, beta, out, batch_count});
    const bool conjugates = trans == rocblas_operation_conjugate_transpose;
    matvec(queue, {transposed(), conjugates, false, m, n, alpha, A, in, beta, out, out, batch_count});
  }

  void adjust(auto& log) const {
    if (bytes_of(A.type) == 2) log.bench_types({{"a_type", A.type}, {"c_type", y.type}, {"compute_type", alpha.type}});
  }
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
