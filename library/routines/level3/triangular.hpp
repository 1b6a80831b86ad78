#pragma once

#include "kernels/level3/level3.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// The arguments with which trmm and trsm begin. Their profiles spell the sizes in lower case.
void describe_triangular(auto& arg, auto& routine, Name trans) {
  arg.option(names::side, routine.side);
  arg.option(names::uplo, routine.uplo);
  arg.option(trans, routine.transA);
  arg.option(names::diag, routine.diag);
  arg.size({"m", "m"}, routine.m);
  arg.size({"n", "n"}, routine.n);
  arg.scalar(names::alpha, routine.alpha);
  const Size order = routine.side == rocblas_side_left ? routine.m : routine.n;
  arg.operand(names::a, routine.A, Shape::triangular(routine.uplo, routine.diag, order), input_times(routine.alpha));
}

// C = alpha op(A) B or C = alpha B op(A)
struct Trmm {
  Side side;
  Fill uplo;
  Op transA;
  Diag diag;
  Size m, n;
  Scalar alpha;
  Operand A, B, C;
  Size batch_count = 1;

  void describe(auto& arg) {
    describe_triangular(arg, *this, {"transposeA", "transa"});
    arg.operand(names::b, B, Shape::matrix(m, n), input_times(alpha));
    arg.operand(names::c, C, Shape::matrix(m, n), output);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars().operands();
    checks.require(B.data != C.data || B.step == C.step, rocblas_status_invalid_value);
  }

  void run(Queue& queue) const {
    trmm(queue, TriangularProblem::of(side, uplo, transA, diag, m, n, batch_count, alpha, A, B, C));
  }
  void adjust(auto& /*log*/) const {}
};

// B = alpha op(A)^-1 B or B = alpha B op(A)^-1
struct Trsm {
  Side side;
  Fill uplo;
  Op transA;
  Diag diag;
  Size m, n;
  Scalar alpha;
  Operand A, B;
  Size batch_count = 1;
  Operand invA;  // not read: substitution is more accurate
  Type compute_type = B.type;

  void describe(auto& arg) {
    describe_triangular(arg, *this, names::trans_a);
    arg.operand(names::b, B, Shape::matrix(m, n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    using namespace types;
    checks.report_while_sizing().types(is_one_of(compute_type, {f32, f64, c32, c64}));
    checks.options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars().operands();
  }

  void run(Queue& queue) const {
    const auto problem = TriangularProblem::of(side, uplo, transA, diag, m, n, batch_count, alpha, A, B, B);
    if (side == rocblas_side_right) return trsm(queue, problem);
    Operand column = B;
    column.step = 1;
    trsm_from_left(queue, problem, {transA, View::of(A, Shape::triangular(uplo, diag, m)), column, batch_count});
  }

  // trsm_ex logs as the trsm of its type.
  void adjust(auto& log) const {
    static constexpr const char* forms[] = {"rocblas_", "rocblas_batched_", "rocblas_strided_batched_"};
    const char letter = (is_complex_type(B.type) ? "cz" : "sd")[real_type(B.type) == types::f64 ? 1 : 0];
    log.name = std::string(forms[static_cast<int>(log.entry.form)]) + letter + (log.entry.wide ? "trsm_64" : "trsm");
    log.family = "trsm";
    log.bench_types({{"r", B.type}});
    log.profile.relabel("stride_a", "stride_A");
    log.profile.relabel("stride_b", "stride_B");
  }
};

// invA = A^-1
struct Trtri {
  Fill uplo;
  Diag diag;
  Size n;
  Operand A, invA;
  Size batch_count = 1;

  void describe(auto& arg) {
    arg.option(names::uplo, uplo);
    arg.option(names::diag, diag);
    arg.size(names::n, n);
    arg.operand(names::a, A, Shape::triangular(uplo, diag, n), input);
    arg.operand(names::d, invA, Shape::triangular(uplo, rocblas_diagonal_non_unit, n), output);
    arg.batch(batch_count);
  }

  void check(auto& checks) { checks.options().sizes().done_if(n == 0 || batch_count == 0).operands(); }

  void run(Queue& queue) const { trtri(queue, uplo, diag, n, batch_count, A, invA); }

  void adjust(auto& log) const {
    log.profile.relabel("stride_a", "bsa");
    log.profile.relabel("ldd", "ldinvA");
    log.profile.relabel("stride_d", "bsinvA");
  }
};

}  // namespace rook::routines
