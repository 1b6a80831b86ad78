#pragma once

#include "kernels/level2/level2.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// A = alpha x y^T + A, or with y^H
struct Ger {
  Size m, n;
  Scalar alpha;
  Operand x, y, A;
  Size batch_count = 1;
  bool conjugate = false;

  void describe(auto& arg) {
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::x, x, Shape::vector(m), input_times(alpha));
    arg.operand(names::y, y, Shape::vector(n), input_times(alpha));
    arg.operand(names::a, A, Shape::matrix(m, n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.no_workspace().sizes().require(A.step >= 1, rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0 || batch_count == 0).resolve_batch_scalars();
    checks.unchanged_if(alpha.is(0)).operands();
  }

  void run(Queue& queue) const {
    update(queue, {View::of(A, Shape::matrix(m, n)), conjugate, false, alpha, x.from_first_of(m), y.from_first_of(n),
                   batch_count});
  }
  void adjust(auto& /*log*/) const {}
};

// A = alpha x x' + A or A = alpha x y' + (alpha x y')' + A, for a symmetric or Hermitian matrix, dense or packed
struct Syr {
  Fill uplo;
  Size n;
  Scalar alpha;
  Operand x, y = {}, A;
  Size batch_count = 1;
  Layout layout = Layout::dense;
  bool hermitian = false;

  bool rank_two() const { return y.type != types::none; }
  Shape shape() const { return Shape::symmetric(uplo, n, hermitian).stored_as(layout); }

  void describe(auto& arg) {
    arg.option(names::uplo, uplo);
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::x, x, Shape::vector(n), input_times(alpha));
    if (rank_two()) arg.operand(names::y, y, Shape::vector(n), input_times(alpha));
    arg.operand(names::a_in(layout), A, shape(), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.no_workspace().options().sizes().require(A.step >= 1, rocblas_status_invalid_size);
    checks.done_if(n == 0 || batch_count == 0).resolve_scalars(layout == Layout::dense && !hermitian && !rank_two());
    checks.unchanged_if(alpha.is(0)).operands();
  }

  void run(Queue& queue) const {
    update(queue, {View::of(A, shape()), hermitian, rank_two(), alpha, x.from_first_of(n),
                   (rank_two() ? y : x).from_first_of(n), batch_count});
  }

  void adjust(auto& log) const {
    const std::string_view family = log.entry.family;
    if (family.starts_with("hpr") || family == "syr") log.trace.erase({"stride_a"});
    if (family == "syr") log.trace.erase({"stride_x"});
    if (family != "syr2" && family != "spr2") return;
    log.bench.move_to_back({"incx", "incy", "stride_x", "stride_y", "stride_a", "batch_count"});
    log.profile.move_to_back({"stride_x", "stride_y", "stride_a", "batch_count"});
    if (log.entry.form == Form::plain) log.profile.move_to_back({"incx", "incy"});
  }
};

}  // namespace rook::routines
