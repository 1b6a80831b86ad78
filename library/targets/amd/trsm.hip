#include "arch/amd/mfma.hpp"
#include "kernels/level3/trsm_block.hpp"
#include "targets/amd/config.hpp"

void rook::amd::trsm_block(Queue& queue, const TriangularProblem& problem) {
  with_blas_type(problem.x.type, [&]<class T>(T) {
    const bool takes_fma =
        (queue.force_fma && std::is_same_v<Real<T>, float>) || !has_instruction<MfmaFor<T>>(*queue.chip.family);
    takes_fma ? launch_trsm<TrsmBlock<T, Fma<T>>>(queue, problem)
              : launch_trsm<TrsmBlock<T, MfmaFor<T>>>(queue, problem);
  });
}
