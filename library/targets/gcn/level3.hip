#include "kernels/gemm/pack/pack_kernel.hpp"
#include "kernels/level3/trsm_block.hpp"
#include "targets/gcn/kernels.hpp"

namespace rook::gcn {

void pack(Queue& queue, const PackProblem& problem) { pack_with<true>(queue, problem); }

void trsm_block(Queue& queue, const TriangularProblem& problem) {
  with_blas_type(problem.x.type, [&]<class T>(T) { launch_trsm<TrsmBlock<T, Fma<T>, true>>(queue, problem); });
}

}  // namespace rook::gcn
