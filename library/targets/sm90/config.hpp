// What Hopper's mainloop declares to the planner.
#pragma once

#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook {

inline constexpr Size map_bytes_of_member = 512;

// Whether the TMA can address the matrices, if the pointers of an array are aligned.
inline bool is_mappable(const Problem::Side& side) {
  return side.aligned && side.step_bits <= 36 && side.stride_bits <= 36;
}

struct HopperConfig : KernelConfig {
  bool reads_mn_major = true;

  bool accepts(const Problem& problem) const override {
    // Below this depth the truncation of the tensor cores would show beside the error of a plain float sum.
    const Size least_k = packing == Packing::bf16x3 ? 128 : 1;
    const bool has_32_bit_coordinates = (problem.m | problem.n | problem.k | problem.batch_count) < 1 << 29;
    return has_32_bit_coordinates && problem.k >= least_k;
  }

  bool reads_in_place(const Problem::Side& side) const override {
    return !side.structured && is_mappable(side) && (side.k_major || reads_mn_major);
  }

  // Each block of a cluster loads whole boxes of b. Only wgmma is fast enough to gain from that.
  int largest_cluster(const Problem& problem) const override {
    const int row_bytes = tile.n * bytes_of(input);
    const bool has_halves = bytes_of(input) < 8 && row_bytes >= 256 && (row_bytes % 256 == 0 || problem.b.k_major);
    return problem.chip->has_clusters && problem.m > tile.m && (packing == Packing::bf16x3 || has_halves) ? 2 : 1;
  }

  Size own_bytes(const Problem& problem, const Plan& plan) const override {
    const bool reads_arrays = (problem.a.indirect && !plan.packs_a) || (problem.b.indirect && !plan.packs_b);
    return reads_arrays ? plan.panel.batch_count * map_bytes_of_member : 0;
  }

  // Extreme values, and misaligned members of a pointer array.
  bool may_decline(const Plan& plan) const override { return packing == Packing::bf16x3 || plan.own_bytes > 0; }

  // In tuning.cpp.
  double narrow_loads(const Problem& problem, const Plan& plan) const override;
  ItemCost item_cost(const Problem& problem, const Plan& plan) const override;
  double launch_cost(const Problem& problem, const Plan& plan) const override;
};

}  // namespace rook
