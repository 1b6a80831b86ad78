#include <algorithm>
#include <cmath>

#include "kernels/gemm/plan/planner.hpp"

namespace rook {
namespace {

// The larger of two limits, rounded off: where they are close, neither hides the other completely.
double overlapped(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }

double rate_of(const Problem& problem, const KernelConfig& kernel) {
  const MainloopCosts& costs = problem.tuning().*kernel.costs;
  const bool widens = kernel.accumulator_bytes > std::max(4, bytes_of(kernel.input));
  const double matrix_share = widens ? costs.widened_share : costs.matrix_share;
  return kernel.rate(*problem.chip->family) * kernel.efficiency * (kernel.uses_fma ? costs.fma_share : matrix_share);
}

double rows_of(const Plan& plan) { return real(std::min<Size>(plan.panel.m, plan.kernel->tile.m)); }
double columns_of(const Plan& plan) { return real(std::min<Size>(plan.panel.n, plan.kernel->tile.n)); }

// That one block or wave loads in a step.
double step_bytes(const Problem& problem, const Plan& plan) {
  const double element_bytes = bytes_of(problem.input) * (plan.packing == Packing::bf16x3 ? 1.5 : 1);
  return (rows_of(plan) + columns_of(plan) / plan.cluster_size) * plan.kernel->tile.k * element_bytes;
}

// Of one panel, without the launch and the limit of the memory.
double mainloop_clocks(const Problem& problem, const Plan& plan) {
  const ItemCost cost = plan.kernel->item_cost(problem, plan);
  const auto phase = [&](Size workers, Size most_steps, double items_each) {
    if (workers == 0) return 0.0;
    const Size steps = problem.has_zeros() ? divide_up(most_steps, 2) : most_steps;  // on average
    const int units = problem.chip->family->compute_units;
    const Size on_busiest_unit = divide_up(workers * plan.cluster_size, problem.chip->multiprocessors * units);
    const double busy = real(on_busiest_unit * units) *
                        std::max(real(steps) * cost.step_busy + items_each * cost.item_busy, cost.least_busy);
    if (plan.kernel->is_persistent) return std::max(busy, real(most_steps) * cost.step_busy + cost.item_busy);
    const auto lifetime = [&](Size count) {
      return real(divide_up(count, plan.k_waves)) * cost.step_latency + items_each * cost.item_latency;
    };
    const double rounds = std::ceil(real(workers) / real(plan.items_at_once(*problem.chip)));
    return overlapped(busy, std::max(rounds * lifetime(steps), lifetime(most_steps)));
  };
  const KSplit& split = plan.split;
  double last_round = phase(split.workers, split.steps, split.is_stream_k ? 2 : 1);
  if (split.is_stream_k) {  // its workers are at different k, and share nothing in the cache
    const double bytes = real(split.steps * plan.kernel->occupancy) * step_bytes(problem, plan);
    last_round = std::max(last_round, bytes / problem.tuning().unshared_bytes);
  }
  return phase(plan.tiles() - split.tiles, plan.tile_steps(), 1) + last_round;
}

double fixup_clocks(const Problem& problem, const Plan& plan) {
  const Tuning& tuning = problem.tuning();
  const double tile_bytes = plan.kernel->tile.m * plan.kernel->tile.n * plan.kernel->accumulator_bytes;
  double clocks = real(plan.partial_bytes) / problem.chip->multiprocessors / tuning.partial_bytes;
  for (int count = plan.split.most_splits; count > 1; count = divide_up(count, KSplit::fan_in)) {
    clocks += tuning.fixup_latency + (std::min(count, KSplit::fan_in) + 1) * tile_bytes / tuning.fixup_bytes;
  }
  return clocks;
}

}  // namespace

double KernelConfig::narrow_loads(const Problem& problem, const Plan& plan) const {
  if (problem.chip->family->loads_unaligned) return 0;
  const int rows = (problem.a.aligned || plan.packs_a ? 0 : tile.m) + (problem.b.aligned || plan.packs_b ? 0 : tile.n);
  return rows * tile.k / 32.0;
}

ItemCost KernelConfig::item_cost(const Problem& problem, const Plan& plan) const {
  const MainloopCosts& cost = problem.tuning().*costs;
  const double multiplying = tile.m * tile.n * tile.k / rate_of(problem, *this);
  const double step_busy = overlapped(overlapped(multiplying, step_bytes(problem, plan) / cost.load_bytes),
                                      narrow_loads(problem, plan) * cost.narrow_load + cost.step_busy);
  const double storing = rows_of(plan) * columns_of(plan) * bytes_of(problem.output) / cost.store_bytes;
  return {.step_busy = step_busy,
          .step_latency = overlapped(cost.step_latency, step_busy),
          .item_busy = storing + tile.m * tile.n * cost.store_slot / 32 + cost.item_busy,
          .item_latency = cost.item_latency};
}

double KernelConfig::launch_cost(const Problem& problem, const Plan& /*plan*/) const {
  return (problem.tuning().*costs).launch;
}

double least_estimate(const Problem& problem, const KernelConfig& kernel) {
  const TileGrid grid(problem, kernel.tile);
  const double sums = real(grid.down * kernel.tile.m) * real(grid.across * kernel.tile.n) * real(problem.batch_count);
  const double depth = real(problem.has_zeros() ? problem.k / 2 : problem.k);
  const MainloopCosts& costs = problem.tuning().*kernel.costs;
  return overlapped(sums * depth / rate_of(problem, kernel) / problem.chip->multiprocessors, costs.item_latency) +
         costs.launch;
}

double estimate(const Problem& problem, const Plan& plan) {
  const Tuning& tuning = problem.tuning();
  const double processors = problem.chip->multiprocessors, members = real(plan.panel.batch_count);
  const double m = real(plan.panel.m), n = real(plan.panel.n), k = real(plan.panel.k);

  const double output_bytes = m * n * bytes_of(problem.output) * members;
  const double traffic = (m + n) * k * bytes_of(problem.input) * members + output_bytes;
  double clocks = overlapped(mainloop_clocks(problem, plan), traffic / processors / tuning.memory_bytes);
  const double steps = real(plan.tiles() * plan.cluster_size) * real(plan.tile_steps());
  clocks += steps * step_bytes(problem, plan) / processors / tuning.cache_bytes;
  clocks += plan.kernel->launch_cost(problem, plan) + fixup_clocks(problem, plan);
  if (const double packed = real(plan.a_bytes + plan.b_bytes); packed > 0) {
    clocks += tuning.pack_launch + packed / processors / tuning.packed_bytes;
  }
  // A short last panel costs less than the others, but a panel of k also reads d again.
  const double k_panels = k == 0 ? 1 : real(problem.k) / k;
  clocks = clocks * k_panels + (k_panels - 1) * output_bytes / processors / tuning.memory_bytes;
  return clocks * real(problem.m) / m * real(problem.n) / n * real(problem.batch_count) / members;
}

}  // namespace rook
