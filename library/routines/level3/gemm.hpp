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
    arg.option(names::trans_a, transA);
    arg.option(names::trans_b, transB);
    arg.size(names::m, m);
    arg.size(names::n, n);
    arg.size(names::k, k);
    arg.scalar(profiled_alpha, alpha, nullptr, k > 0);
    arg.operand(names::a, A, Shape::matrix(transA, m, k), input_times(alpha));
    arg.operand(names::b, B, Shape::matrix(transB, k, n), input_times(alpha));
    arg.scalar(profiled_beta, beta);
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
