// What CDNA's mainloop declares to the planner.
#pragma once

#include <bit>

#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook::cdna {

struct PipelinedConfig : KernelConfig {
  int lds_bytes = 0;             // that a step writes and reads
  int least_m = 1, least_n = 1;  // that one load takes of an mn-major factor

  // The offsets within a tile have 31 bits, and it has up to 2^8 rows.
  bool has_near_rows(int step_bits) const { return step_bits + std::countr_zero<unsigned>(bytes_of(input)) <= 22; }

  // At an edge a load starts earlier, so the factors must be as large as one load.
  bool accepts(const Problem& problem) const override {
    const auto suits = [&](const Problem::Side& side, bool has_enough_rows) {
      if (side.structured || problem.stored != input) return has_near_rows(std::bit_width<std::uint64_t>(problem.k));
      return has_near_rows(side.step_bits) && (side.k_major || has_enough_rows);
    };
    const double tiles =
        real(divide_up(problem.m, tile.m) + 1) * real(divide_up(problem.n, tile.n) + 1) * real(problem.batch_count);
    const bool fits_32_bits = tiles < 0x1p28 && (problem.m | problem.n) < 1 << 30 && problem.k / tile.k < 1 << 19;
    return suits(problem.a, problem.m >= least_m) && suits(problem.b, problem.n >= least_n) &&
           problem.k >= 16 / bytes_of(input) && fits_32_bits;
  }

  // Nothing is narrow here, but LDS can be the limit.
  double narrow_loads(const Problem& /*problem*/, const Plan& /*plan*/) const override { return lds_bytes / 128.0; }
};

}  // namespace rook::cdna
