// The products with a symmetric or Hermitian factor, or a triangular result.
#pragma once

#include "routines/level3/gemm_ex.hpp"

namespace rook::routines {

// C = alpha A B + beta C or C = alpha B A + beta C
struct Symm {
  Side side;
  Fill uplo;
  Size m, n;
  Scalar alpha;
  Operand A, B;
  Scalar beta;
  Operand C;
  Size batch_count = 1;
  bool hermitian = false;

  bool left() const { return side == rocblas_side_left; }

  void describe(auto& arg) {
    arg.option(names::side, side);
    arg.option(names::uplo, uplo);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a, A, Shape::symmetric(uplo, left() ? m : n, hermitian), input_times(alpha));
    arg.operand(names::b, B, Shape::matrix(m, n), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::c, C, Shape::matrix(m, n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars();
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
  }

  void run(Queue& queue) const {
    Factor first = Factor::left(left() ? A : B, rocblas_operation_none);
    Factor second = Factor::right(left() ? B : A, rocblas_operation_none);
    Factor& square = left() ? first : second;
    square = square.with(hermitian ? Structure::hermitian : Structure::symmetric, uplo);
    gemm(queue, {{m, n, left() ? m : n, batch_count}, alpha, first, second, beta, C, C});
  }
  void adjust(auto& /*log*/) const {}
};

// One triangle of C = alpha (a product) + beta C. ' is the transpose or, if `hermitian`, the adjoint.
struct Syrk {
  enum class Kind : std::uint8_t {
    syrk,   // op(A) op(A)'
    syrkx,  // op(A) op(B)'
    syr2k,  // that, plus its own ' with alpha included
    gemmt,  // op(A) op(B)
  };

  Fill uplo;
  Op transA, transB;
  Size n, k;
  Scalar alpha;
  Operand A, B = A;
  Scalar beta;
  Operand C;
  Size batch_count = 1;
  Type execution_type = C.type;
  Kind kind = Kind::syrk;
  bool hermitian = false;

  bool allows_op() const {
    if (kind == Kind::gemmt) return true;
    if (hermitian) return transA != rocblas_operation_transpose;
    return transA != rocblas_operation_conjugate_transpose || !is_complex_type(C.type);
  }

  bool has_ex_types() const {
    using namespace types;
    const std::array given{A.type, C.type, execution_type};
    if (hermitian) return is_one_of(given, {{c32, c32, c64}, {c32, c64, c64}});
    return is_one_of(
        given,
        {{f16, f16, f32}, {f16, f32, f32}, {bf16, bf16, f32}, {bf16, f32, f32}, {f32, f32, f64}, {f32, f64, f64}});
  }

  void describe(auto& arg) {
    const bool is_herk = hermitian && kind == Kind::syrk, typed = arg.typed();
    if (is_herk) alpha.type = beta.type = real_type(execution_type);
    arg.option(names::uplo, uplo);
    arg.option(hermitian && !is_herk ? Name{"transposeA", "trans"} : names::trans_a, transA, allows_op());
    if (kind == Kind::gemmt) arg.option(names::trans_b, transB);
    arg.size(names::n, n);
    arg.size(names::k, k);
    arg.scalar(typed ? profiled_alpha : names::alpha, alpha, nullptr, k > 0);
    arg.operand(names::a, A, Shape::matrix(transA, n, k), input_times(alpha), "a_type");
    if (kind != Kind::syrk) {
      const Shape shape = kind == Kind::gemmt ? Shape::matrix(transB, k, n) : Shape::matrix(transA, n, k);
      arg.operand(names::b, B, shape, input_times(alpha));
    }
    arg.scalar(typed ? profiled_beta : names::beta, beta);
    arg.operand(names::c, C, Shape::symmetric(uplo, n, hermitian), updated, "c_type");
    arg.batch(batch_count);
    arg.type("compute_type", execution_type);
  }

  void check(auto& checks) {
    if (checks.typed() && hermitian) checks.done_if(n == 0).types(has_ex_types());
    checks.types(is_compute_type(execution_type))
        .options()
        .sizes()
        .done_if(n == 0 || batch_count == 0)
        .resolve_scalars();
    checks.types(!checks.typed() || has_ex_types()).unchanged_if(alpha.is(0) && beta.is(1)).operands();
  }

  void run(Queue& queue) const {
    const auto add = [&](const Scalar& factor, const Operand& first, const Operand& second, const Scalar& kept) {
      Factor right = kind == Kind::gemmt ? Factor::right(second, transB) : Factor::left(second, transA);
      right.conjugate ^= hermitian;
      gemm(queue, {{n, n, k, batch_count}, factor, Factor::left(first, transA), right, kept, C, C, {uplo}, hermitian});
    };
    add(alpha, A, B, beta);
    if (kind == Kind::syr2k && !alpha.is(0)) add(hermitian ? alpha.conjugated() : alpha, B, A, Scalar::of(1));
  }

  void adjust(auto& log) const {
    if (!log.typed()) return;
    log.profile.erase({"uplo"});
    log.profile.move_to_front({"a_type", "c_type", "compute_type"});
  }
};

}  // namespace rook::routines
