#include "arch/amd/mfma.hpp"
#include "kernels/level3/trsm_block.hpp"
#include "targets/cdna/kernels.hpp"

void rook::cdna::trsm_block(Queue& queue, const TriangularProblem& problem) {
  with_blas_type(problem.x.type, [&]<class T>(T) {
    const bool needs_fma = queue.force_fma && std::is_same_v<Real<T>, float>;
    if (needs_fma || !has_instruction<MfmaFor<T>>(*queue.chip.family)) return amd::trsm_block(queue, problem);
    launch_trsm<TrsmBlock<T, MfmaFor<T>, true>>(queue, problem);
  });
}
