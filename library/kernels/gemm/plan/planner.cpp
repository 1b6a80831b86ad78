#include "kernels/gemm/plan/planner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

namespace rook {
namespace {

constexpr int sharing_unit = 100, split_unit = 10;  // of the digits S and K
constexpr int finest_split_k = 7, stream_k = 8;

int most_sharing_digit(const KernelConfig& kernel) { return std::countr_zero<unsigned>(kernel.most_sharing); }

int most_split_digit(const KernelConfig& kernel) {
  if (kernel.schedules == KernelConfig::Schedules::whole_tiles) return 0;
  return kernel.schedules == KernelConfig::Schedules::split_k ? finest_split_k : stream_k;
}

auto kernels_for(const Chip& chip, Type input, bool fma_only) {
  const bool needs_fma = fma_only && real_type(input) == types::f32;
  return all_kernels() | std::views::filter([&chip, input, needs_fma](const auto& kernel) {
           return kernel->input == input && (kernel->uses_fma || !needs_fma) && kernel->runs_on(*chip.family);
         });
}

// On whole tiles, and without sharing.
std::optional<Plan> plain_plan(const Problem& problem, const KernelConfig& kernel) {
  const bool suits = problem.kernel != nullptr ? problem.kernel == &kernel
                     : problem.is_fallback     ? kernel.can_stand_in
                                               : kernel.accepts(problem);
  Plan plan{.kernel = &kernel, .solution = kernel.index, .panel = problem};
  return suits && plan_packing(problem, plan) ? std::optional(plan) : std::nullopt;
}

// Doubles the cluster, or else the waves along k. False if the problem allows neither.
bool share_more(const Problem& problem, Plan& plan) {
  const bool grows_cluster = 2 * plan.cluster_size <= plan.kernel->largest_cluster(problem);
  if (!grows_cluster && 2 * plan.k_waves > plan.kernel->most_k_waves(problem)) return false;
  (grows_cluster ? plan.cluster_size : plan.k_waves) *= 2;
  plan.solution += sharing_unit;
  return true;
}

// Shares out the tiles that are left over after the last round that fills the chip, if that can be done.
std::optional<Plan> with_split(const Problem& problem, Plan plan, int digit) {
  const Size at_once = plan.items_at_once(*problem.chip), tiles = (plan.tiles() - 1) % at_once + 1;
  const Size slot_bytes = Size{plan.tile().m} * plan.tile().n * plan.kernel->accumulator_bytes;
  const Size most_slots = (problem.room - plan.input_bytes()) / slot_bytes, steps = plan.tile_steps();
  if (digit == stream_k) {
    constexpr int least_steps = 4;  // of a worker; with fewer, split-K is as even and has fewer partial sums
    if (tiles == at_once || tiles * steps < least_steps * at_once || problem.has_zeros()) return {};
    plan.split = KSplit::stream_k(tiles, steps, at_once);
  } else {
    const Size workers[] = {2 * tiles, at_once / 4, at_once / 3, at_once / 2, at_once, 2 * at_once, 3 * at_once};
    const Size splits = std::min(std::min(workers[digit - 1], most_slots) / tiles, steps);
    if (splits < 2) return {};
    plan.split = KSplit::split_k(tiles, steps, splits);
  }
  if (plan.split.slots() > most_slots || plan.counters() > Counters::capacity<Arrivals>) return {};
  plan.partial_bytes = plan.split.slots() * slot_bytes;
  plan.solution += digit * split_unit;
  return plan;
}

// Calls offer(plan) for the plans of one kernel. Those that split k come only if is_worth_splitting().
void offer_plans(const Problem& problem, const KernelConfig& kernel, auto offer, auto is_worth_splitting) {
  const auto rate_and_offer = [&](Plan plan) {
    plan.clocks = estimate(problem, plan);
    offer(plan);
  };
  std::optional<Plan> whole = plain_plan(problem, kernel);
  for (bool has_more = whole.has_value(); has_more; has_more = share_more(problem, *whole)) {
    rate_and_offer(*whole);
    Size last_slots = 0;
    for (int digit = 1; digit <= most_split_digit(kernel) && is_worth_splitting(); ++digit) {
      const std::optional<Plan> plan = with_split(problem, *whole, digit);
      if (plan && plan->split.slots() != std::exchange(last_slots, plan->split.slots())) rate_and_offer(*plan);
    }
  }
}

Plan plan_of_solution(const Problem& problem) {
  for (const auto& kernel : kernels_for(*problem.chip, problem.input, problem.fma_only)) {
    const int digits = problem.solution - kernel->index;
    const int sharing = digits / sharing_unit, split = digits % sharing_unit / split_unit;
    if (digits < 0 || digits % split_unit != 0) continue;
    if (sharing > most_sharing_digit(*kernel) || split > most_split_digit(*kernel)) continue;
    if (std::optional<Plan> plan = plain_plan(problem, *kernel)) {
      for (int i = 0; i < sharing; ++i) share_more(problem, *plan);
      return split > 0 ? with_split(problem, *plan, split).value_or(*plan) : *plan;
    }
  }
  throw Error{rocblas_status_invalid_value};
}

}  // namespace

std::vector<int> all_solutions(const Chip& chip, Type input, bool fma_only) {
  std::vector<int> list;
  for (const auto& kernel : kernels_for(chip, input, fma_only)) {
    for (int sharing = 0; sharing <= most_sharing_digit(*kernel) && !kernel->needs_structure; ++sharing) {
      for (int split = 0; split <= most_split_digit(*kernel); ++split)
        list.push_back(kernel->index + sharing * sharing_unit + split * split_unit);
    }
  }
  return list;
}

std::vector<Plan> plans(const Problem& problem) {
  std::vector<Plan> list;
  const auto kind_of = [](const Plan& plan) {
    return std::tuple(plan.kernel, plan.cluster_size * plan.k_waves > 1, plan.split.tiles > 0, plan.split.is_stream_k);
  };
  const auto keep_if_best_of_kind = [&](const Plan& plan) {
    const auto rival = std::ranges::find(list, kind_of(plan), kind_of);
    if (rival == list.end()) {
      list.push_back(plan);
    } else if (plan.clocks < rival->clocks) {
      *rival = plan;
    }
  };
  for (const auto& kernel : kernels_for(*problem.chip, problem.input, problem.fma_only)) {
    offer_plans(problem, *kernel, keep_if_best_of_kind, [] { return true; });
  }
  std::ranges::stable_sort(list, {}, &Plan::clocks);
  // Tuning tools time every plan on the list, so it leaves out those that would take long and cannot win.
  const double limit = 8 * list.front().clocks + 1e7 / problem.chip->multiprocessors;
  std::erase_if(list, [&](const Plan& plan) { return plan.clocks > limit; });
  return list;
}

Plan best_plan(const Problem& problem) {
  if (problem.solution > 0) return plan_of_solution(problem);
  // Kernels go in order of promise, so that most need no closer look.
  using Ranked = std::pair<double, const KernelConfig*>;
  std::vector<Ranked> ranked;
  for (const auto& kernel : kernels_for(*problem.chip, problem.input, problem.fma_only)) {
    ranked.emplace_back(least_estimate(problem, *kernel), kernel.get());
  }
  std::ranges::stable_sort(ranked, {}, &Ranked::first);
  Plan best{.clocks = HUGE_VAL};
  for (const auto& [least, kernel] : ranked) {
    if (least >= best.clocks) break;
    const auto keep_if_best = [&](const Plan& plan) {
      if (plan.clocks < best.clocks) best = plan;
    };
    const double least_with_split = least + problem.tuning().fixup_latency;
    offer_plans(problem, *kernel, keep_if_best, [&] { return least_with_split < best.clocks; });
  }
  if (best.kernel == nullptr) throw Error{rocblas_status_not_implemented};  // a size query checks no types
  return best;
}

}  // namespace rook
