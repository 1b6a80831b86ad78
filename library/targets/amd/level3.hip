#include "kernels/gemm/pack/pack_kernel.hpp"
#include "kernels/level3/trsm_block.hpp"
#include "targets/amd/kernels.hpp"

namespace rook::amd {

void pack(Queue& queue, const PackProblem& problem) { pack_with<true, Half, std::int8_t>(queue, problem); }

void trsm_block(Queue& queue, const TriangularProblem& problem) {
  with_blas_type(problem.x.type, [&]<class T>(T) { launch_trsm<TrsmBlock<T, Fma<T>, true>>(queue, problem); });
}

}  // namespace rook::amd
