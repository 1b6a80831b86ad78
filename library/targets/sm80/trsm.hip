#include "arch/nvidia/mma.hpp"
#include "kernels/level3/trsm_block.hpp"
#include "targets/sm80/trsm.hpp"

void rook::sm80::trsm_block(Queue& queue, const TriangularProblem& problem) {
  const Chip& chip = queue.chip;
  with_blas_type(problem.x.type, [&]<class T>(T) {
    // Users may ask for plain FMAs, which also beat slow double-precision units.
    if constexpr (std::is_same_v<Real<T>, float>) {
      if (queue.force_fma || chip.family->matrix.f64 <= 2) return launch_trsm<TrsmBlock<T, Fma<T>>>(queue, problem);
    }
    // Wider groups share each tile's loads and each substitution's wait among more vectors, but make a step longer. On
    // an H200, with 132 multiprocessors, 128 wide groups were 8% faster than narrow ones, and 64 were 35% slower.
    if constexpr (!is_complex<T>) {
      using Wide = TrsmBlock<T, MmaFor<T>, 2 * block_vectors>;
      const bool has_many = 4 * (problem.count / Wide::vectors) * problem.batch_count >= 3 * chip.multiprocessors;
      if (has_many && 2 * Wide::traits.shared_bytes <= chip.family->shared_kib << 10)
        return launch_trsm<Wide>(queue, problem);
    }
    launch_trsm<TrsmBlock<T, MmaFor<T>>>(queue, problem);
  });
}
