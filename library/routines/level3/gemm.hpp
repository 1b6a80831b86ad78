#pragma once

#include "kernels/gemm/gemm.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// The profile tells gemm's calls apart by their scalars, too.
inline constexpr Name profiled_alpha{"alpha", "alpha"}, profiled_beta{"beta", "beta"};

// With the handle's events and fitness query, which only gemm heeds.
inline void run_gemm(Queue& queue, const Product& product, int solution = 0) {
  if (queue.sizing()) return gemm(queue, product, solution);
  if (queue.gemm_fitness != nullptr) {
    *queue.gemm_fitness = -estimated_clocks(queue, product);
    return;
  }
  if (queue.gemm_start != nullptr) must(hipEventRecord(queue.gemm_start, queue.stream));
  gemm(queue, product, solution);
  if (queue.gemm_stop != nullptr) must(hipEventRecord(queue.gemm_stop, queue.stream));
}

// The arguments with which gemm and its like begin.
void describe_product(auto& arg, auto& routine, const Operand& a, const Operand& b, bool may_conjugate = true) {
  const Op op_a = routine.transA, op_b = routine.transB;
  arg.option(names::trans_a, op_a, may_conjugate || op_a != rocblas_operation_conjugate_transpose);
  arg.option(names::trans_b, op_b, may_conjugate || op_b != rocblas_operation_conjugate_transpose);
  arg.size(names::m, routine.m);
  arg.size(names::n, routine.n);
  arg.size(names::k, routine.k);
  arg.scalar(profiled_alpha, routine.alpha, nullptr, routine.k > 0);
  arg.operand(names::a, a, Shape::matrix(op_a, routine.m, routine.k), input_times(routine.alpha), "a_type");
  arg.operand(names::b, b, Shape::matrix(op_b, routine.k, routine.n), input_times(routine.alpha), "b_type");
  arg.scalar(profiled_beta, routine.beta);
}

// C = alpha op(A) op(B) + beta C
struct Gemm {
  Op transA, transB;
  Size m, n, k;
  Scalar alpha;
  Operand A, B;
  Scalar beta;
  Operand C;
  Size batch_count = 1;

  void describe(auto& arg) {
    describe_product(arg, *this, A, B);
    arg.operand(names::c, C, Shape::matrix(m, n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars();
    checks.unchanged_if(alpha.is(0) && beta.is(1)).operands();
  }

  void run(Queue& queue) const {
    run_gemm(queue, {{m, n, k, batch_count}, alpha, Factor::left(A, transA), Factor::right(B, transB), beta, C, C});
  }
  void adjust(auto& /*log*/) const {}
};

}  // namespace rook::routines
