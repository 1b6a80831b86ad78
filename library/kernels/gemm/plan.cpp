#include "kernels/gemm/plan.hpp"

#include <algorithm>
#include <optional>

namespace rook {
namespace {

// Below this depth the truncation of the tensor cores would show beside the error of a plain float sum.
constexpr Size least_split_depth = 128;

const Methods& all_methods() {
  // Never destroyed: handles may be used by other static destructors.
  static const Methods& methods = *[] {
    auto* list = new Methods;
    for (const auto add : {add_elementwise_methods, add_direct_methods, add_staged_fma_methods,
                           add_staged_matrix_methods, add_hopper_narrow_methods, add_hopper_wide_methods}) {
      add(*list);
    }
    constexpr const char* loops[] = {"elementwise", "direct", "staged", "hopper"};
    for (Method& m : *list) {
      m.name = std::string("gemm_") + loops[static_cast<int>(m.loop)] + '_' + m.instruction + '_' +
               std::to_string(m.rows) + 'x' + std::to_string(m.columns);
    }
    return list;
  }();
  return methods;
}

// Sizes the copies that the Hopper loop needs, halving the panel until they fit. False if no useful panel does.
bool fit_copies(const Problem& problem, Plan& plan) {
  const Method& method = *plan.method;
  const auto needs_copy = [&](bool mappable, bool k_major) {
    return method.splits || !mappable || !(k_major || method.reads_mn_major);
  };
  const bool copy_a = needs_copy(problem.a_mappable, problem.a_k_major);
  const bool copy_b = needs_copy(problem.b_mappable, problem.b_k_major);
  // Panels of k meet in d, which costs no accuracy only if d is as wide as the sums.
  const bool may_cut_k = bytes_of(problem.output) >= 4;
  const Size room =
      problem.method != nullptr ? problem.room : problem.room - std::min<Size>(problem.room / 8, 32 << 20);
  constexpr Size grain = 256;
  auto& [m, n, k, batch_count] = plan.panel;
  while (true) {
    plan.a_bytes = copy_a ? copy_bytes(method.input, method.splits, false, m, k, batch_count) : 0;
    plan.b_bytes = copy_b ? copy_bytes(method.input, method.splits, true, n, k, batch_count) : 0;
    if (plan.a_bytes + plan.b_bytes <= room) return true;
    Size& side = plan.a_bytes >= plan.b_bytes ? m : n;
    // A cut of k rereads d, and a cut of one side copies the other again.
    const bool prefers_k = side <= grain || (copy_a && copy_b && 4 * k > side);
    if (batch_count > 1) {
      batch_count = divide_up(batch_count, 2);
    } else if (may_cut_k && k > grain && prefers_k) {
      k = round_up(divide_up(k, 2), grain);
    } else if (side > grain) {
      side = round_up(divide_up(side, 2), grain);
    } else {
      return false;
    }
  }
}

bool suits(const Problem& problem, const Method& method) {
  if (problem.method != nullptr) return problem.method == &method;
  if (problem.is_fallback) return method.loop == Loop::staged;
  if (method.loop != Loop::hopper) return true;
  const bool has_32_bit_coordinates = std::max({problem.m, problem.n, problem.k, problem.batch_count}) < 1 << 29;
  return problem.k > 0 && has_32_bit_coordinates && (!method.splits || problem.k >= least_split_depth);
}

int largest_team(const Problem& problem, const Method& method) {
  if (method.loop == Loop::direct)
    return static_cast<int>(std::min<Size>(method.waves, divide_up(problem.k, method.step)));
  // Each block of a team loads whole boxes of b.
  const bool shares =
      method.loop == Loop::hopper && problem.chip->has_clusters && method.columns * bytes_of(method.input) >= 256;
  return shares && problem.m > method.rows ? 2 : 1;
}

// Calls offer(plan) for some ways to cut the tiles that are left over after the last round that fills the chip.
void offer_cuts(const Problem& problem, Plan plan, auto offer) {
  const Method& method = *plan.method;
  const int blocks = method.loop == Loop::hopper ? plan.team : 1,
            waves = method.loop == Loop::direct ? 1 : method.waves * blocks;
  const Size tiles =
      divide_up(plan.panel.m, method.rows * blocks) * divide_up(plan.panel.n, method.columns) * plan.panel.batch_count;
  const Size steps = divide_up(plan.panel.k, method.step), at_once = slots(*problem.chip, method, plan.team);
  const Size room = std::max(Scratch::partial_bytes, problem.room - plan.a_bytes - plan.b_bytes);
  const Size tile_bytes = Size{method.rows} * method.columns * blocks * method.sum_bytes;
  plan.cut_tiles = (tiles - 1) % at_once + 1;
  for (const Size pieces :
       {2 * plan.cut_tiles, at_once / 4, at_once / 3, at_once / 2, at_once, 2 * at_once, 3 * at_once}) {
    const Size parts = std::min(std::min(pieces, room / tile_bytes) / plan.cut_tiles, steps);
    if (parts < 2) continue;
    plan.parts = static_cast<int>(divide_up(steps, divide_up(steps, parts)));  // so that no part is empty
    plan.partial_bytes = plan.cut_tiles * plan.parts * tile_bytes;
    const Size counters =
        plan.cut_tiles * waves * Schedule::counters_for(plan.parts) + sizeof(Fallback) / sizeof(unsigned);
    if (counters <= Scratch::counter_count) offer(plan);
  }
}

}  // namespace

Problem Problem::of(const Queue& queue, const Product& product) {
  return {product,
          &queue.chip,
          queue.room(),
          product.a.matrix.type,
          product.d.type,
          product.a.k_major,
          product.b.k_major,
          is_mappable(product.a.matrix, product.batch_count),
          is_mappable(product.b.matrix, product.batch_count),
          queue.force_fma};
}

Schedule Plan::schedule() const {
  return {panel, method->rows * (method->loop == Loop::hopper ? team : 1), method->columns, method->step, cut_tiles,
          parts};
}

Size slots(const Chip& chip, const Method& method, int team) {
  return Size{chip.multiprocessors} * method.resident_blocks * (method.loop == Loop::direct ? method.waves : 1) / team;
}

std::vector<Candidate> candidates(const Chip& chip, Type input, bool fma_only) {
  const bool is_single = input == types::f32 || input == types::c32;
  std::vector<Candidate> list;
  int first_solution = 1;
  for (const Method& method : all_methods()) {
    if (method.input != input) continue;
    const bool fits =
        method.shared_bytes <= chip.shared_bytes && (method.waves == 0 || method.wave_width == chip.wave_width);
    const bool allowed = !(fma_only && is_single) || method.instruction == std::string_view("fma");
    if (fits && allowed && method.rate(chip.family) > 0) list.push_back({&method, first_solution});
    first_solution += solutions_of_method;
  }
  return list;
}

std::vector<Plan> plans(const Problem& problem) {
  std::vector<Plan> list;
  for (const Candidate candidate : candidates(*problem.chip, problem.input, problem.fma_only)) {
    const Method& method = *candidate.method;
    Plan whole{.method = &method, .panel = problem};
    if (!suits(problem, method) || (method.loop == Loop::hopper && !fit_copies(problem, whole))) continue;

    std::optional<Plan> best[solutions_of_method];
    const auto offer = [&](Plan plan) {
      const int variant = (plan.parts > 1 ? 1 : 0) + (plan.team > 1 ? 2 : 0);
      plan.solution = candidate.first_solution + variant;
      plan.clocks = estimate(problem, plan);
      if (!best[variant] || plan.clocks < best[variant]->clocks) best[variant] = plan;
    };
    do {
      offer(whole);
      if (method.loop != Loop::elementwise) offer_cuts(problem, whole, offer);
      whole.team *= 2;
    } while (whole.team <= largest_team(problem, method));
    for (const auto& plan : best) {
      if (plan) list.push_back(*plan);
    }
  }
  std::ranges::stable_sort(list, {}, &Plan::clocks);
  // Tuning tools time every plan on the list, so it leaves out those that would take long and cannot win.
  const double limit = 8 * list.front().clocks + 1e7 / problem.chip->multiprocessors;
  std::erase_if(list, [&](const Plan& plan) { return plan.clocks > limit; });
  return list;
}

}  // namespace rook
