// What the kernels that all AMD families share declare to the portable code.
#pragma once

#include <bit>

#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook::amd {

void trsm_block(Queue& queue, const TriangularProblem& problem);

struct PipelinedConfig : KernelConfig {
  int lds_bytes = 0;             // that a step writes and reads
  int least_m = 1, least_n = 1;  // that one load takes of an mn-major factor
  bool needs_alignment = false;  // to 16 bytes, to be fast

  // At an edge a load starts earlier, so the factors must be as large as one load.
  bool accepts(const Problem& problem) const override {
    const auto has_whole_loads = [&](const Problem::Side& side, Size rows, int least) {
      const bool is_packed = problem.stored != input || !reads_in_place(side);
      return is_packed || side.k_major || rows >= least;
    };
    const double tiles =
        real(divide_up(problem.m, tile.m) + 1) * real(divide_up(problem.n, tile.n) + 1) * real(problem.batch_count);
    const bool fits_32_bits = tiles < 0x1p28 && (problem.m | problem.n) < 1 << 30 && problem.k / tile.k < 1 << 19;
    return has_whole_loads(problem.a, problem.m, least_m) && has_whole_loads(problem.b, problem.n, least_n) &&
           problem.k >= 16 / bytes_of(input) && fits_32_bits;
  }

  // The offsets within one step of a tile have 31 bits.
  bool reads_in_place(const Problem::Side& side) const override {
    const int columns = side.k_major ? greater(tile.m, tile.n) : tile.k;
    const bool is_near = side.step_bits + std::bit_width<unsigned>(columns * bytes_of(input) - 1) <= 31;
    return is_near && !side.structured && (side.aligned || !needs_alignment);
  }

  // LDS can be the limit, and so can the tiles at an edge that cuts an aligned load.
  double narrow_loads(const Problem& problem, const Plan& plan) const override {
    const auto is_ragged = [&](const Problem::Side& side, bool is_packed, Size rows) {
      return needs_alignment && !side.k_major && !is_packed && rows * bytes_of(input) % 16 != 0;
    };
    const bool has_slow_edge =
        is_ragged(problem.a, plan.packs_a, problem.m) || is_ragged(problem.b, plan.packs_b, problem.n);
    return lds_bytes / 128.0 * (has_slow_edge ? 8 : 1);
  }
};

}  // namespace rook::amd
