#pragma once

#include "kernels/level3/level3.hpp"
#include "routines/level3/gemm.hpp"

namespace rook::routines {

// C = alpha op(A) + beta op(B)
struct Geam {
  Op transA, transB;
  Size m, n;
  Scalar alpha;
  Operand A;
  Scalar beta;
  Operand B, C;
  Size batch_count = 1;

  void describe(auto& arg) {
    arg.option(names::trans_a, transA);
    arg.option(names::trans_b, transB);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha);
    arg.operand(names::a, A, Shape::matrix(transA, m, n), input_times(alpha));
    arg.scalar(names::beta, beta);
    arg.operand(names::b, B, Shape::matrix(transB, m, n), input_times(beta));
    arg.operand(names::c, C, Shape::matrix(m, n), output);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    const auto is_safe = [&](const Operand& x, Op op) {
      return x.data != C.data || (op == rocblas_operation_none && x.step == C.step);
    };
    checks.no_workspace().options().sizes();
    checks.require(is_safe(A, transA) && is_safe(B, transB), rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars().operands();
  }

  void run(Queue& queue) const {
    geam(queue, {m, n, batch_count, alpha, Strided::of(A, transA), beta, Strided::of(B, transB), C});
  }
  void adjust(auto& /*log*/) const {}
};

// C = diag(x) A or C = A diag(x)
struct Dgmm {
  Side side;
  Size m, n;
  Operand A, x, C;
  Size batch_count = 1;

  bool left() const { return side == rocblas_side_left; }

  void describe(auto& arg) {
    arg.option(names::side, side);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.operand(names::a, A, Shape::matrix(m, n), input);
    arg.operand(names::x, x, Shape::vector(left() ? m : n), input);
    arg.operand(names::c, C, Shape::matrix(m, n), output);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    const bool has_valid_sizes = std::min({m, n, batch_count}) >= 0 && std::min(A.step, C.step) >= m;  // incx may be 0
    checks.no_workspace().options().require(has_valid_sizes, rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0 || batch_count == 0).operands();
  }

  void run(Queue& queue) const {
    const Strided factors = left() ? Strided{x.from_first_of(m), x.step, 0} : Strided{x.from_first_of(n), 0, x.step};
    geam(queue, {m, n, batch_count, Scalar::of(1), Strided::of(A), Scalar::of(1), factors, C, true});
  }
  void adjust(auto& /*log*/) const {}
};

// gemm with a minimum in place of its sums or of its multiplications
struct GeamEx {
  Op transA, transB;
  Size m, n, k;
  Scalar alpha;
  Operand A, B;
  Scalar beta;
  Operand C, D;
  Type compute_type;
  rocblas_geam_ex_operation geam_ex_op;

  void describe(auto& arg) {
    describe_product(arg, *this, A, B, /*may_conjugate=*/false);
    arg.operand(names::c, C, Shape::matrix(m, n), input_times(beta), "c_type");
    arg.operand(names::d, D, Shape::matrix(m, n), output, "d_type");
    arg.type("compute_type", compute_type);
    arg.setting("geam_ex_op", geam_ex_op);
  }

  void check(auto& checks) {
    checks.no_workspace().types(is_one_of(compute_type, {types::f16, types::f32, types::f64})).options().sizes();
    checks.require(C.data != D.data || C.step == D.step, rocblas_status_invalid_size);
    checks.done_if(m == 0 || n == 0).resolve_scalars().operands();
    for (const Type type : {A.type, B.type, C.type, D.type}) checks.types(type == compute_type);
    checks.require(is_one_of(geam_ex_op, {rocblas_geam_ex_operation_min_plus, rocblas_geam_ex_operation_plus_min}),
                   rocblas_status_invalid_value);
  }

  void run(Queue& queue) const {
    geam_ex(queue, {{m, n, k, 1}, alpha, Factor::left(A, transA), Factor::right(B, transB), beta, C, D},
            geam_ex_op == rocblas_geam_ex_operation_plus_min);
  }

  void adjust(auto& log) const {
    log.profile.move_to_front({"a_type", "b_type", "c_type", "d_type", "compute_type"});
    log.replayable = log.host_pointers();
    if (log.host_pointers()) return;
    log.trace.erase({"alpha", "beta"});
    log.profile.erase({"alpha", "beta"});
  }
};

}  // namespace rook::routines
