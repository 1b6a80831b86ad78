#include "kernels/gemm/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace rook {
namespace {

// Below this depth the truncation of the tensor cores would show beside the error of a plain float sum.
constexpr Size least_split_depth = 128;

const Methods& all_methods() {
  // Never destroyed: handles may be used by other static destructors.
  static const Methods& methods = *[] {
    auto* list = new Methods;
    for (const auto add :
         {add_elementwise_methods, add_direct_methods, add_streaming_methods, add_staged_fma_methods,
          add_staged_matrix_methods, add_hopper_narrow_methods, add_hopper_wide_methods, add_structured_methods}) {
      add(*list);
    }
#ifndef ROOK_CUDA
    for (const auto add : {add_gcn_methods, add_cdna_methods, add_rdna_methods}) add(*list);
#endif
    constexpr const char* loops[] = {"elementwise", "direct", "streaming", "staged", "hopper"};
    for (Method& m : *list) {
      m.name = std::string("gemm_") + loops[static_cast<int>(m.loop)] + '_' + m.instruction + '_' +
               std::to_string(m.rows) + 'x' + std::to_string(m.columns) + (m.reads_structure ? "_structured" : "") +
               (m.height > 1 ? "_stacked" : "");
    }
    return list;
  }();
  return methods;
}

// Sizes the copies and maps for the plan's panel, and returns their sum.
Size size_copies(const Problem& problem, Plan& plan) {
  const auto [m, n, k, batch_count] = static_cast<const Extents&>(plan.panel);
  const bool shares = problem.b_is_a && m == problem.m;
  plan.a_bytes = plan.copies_a ? copy_bytes(problem.stored, plan.copy, false, m, k, batch_count) : 0;
  plan.b_bytes = plan.copies_b && !shares ? copy_bytes(problem.stored, plan.copy, true, n, k, batch_count) : 0;
  plan.map_bytes = plan.maps_arrays ? batch_count * map_bytes_of_member : 0;
  return plan.input_bytes();
}

// The least size of equal panels that needs no more of them than `most` would.
Size evened(Size whole, Size most, Size grain) {
  return most >= whole ? whole : round_up(divide_up(whole, divide_up(whole, most)), grain);
}

// Finds the panel whose copies fit and that is expected to be fastest. A cut of k reads d again, and a cut of one side
// copies the other again. False if no useful panel fits.
bool choose_panel(const Problem& problem, Plan& best) {
  constexpr Size side_grain = 256, k_grain = 128;
  // Panels of k meet in d, which costs no accuracy only if d is as wide as the sums.
  const bool may_cut_k = bytes_of(problem.output) >= std::max(4, bytes_of(problem.input));
  Plan plan = best;
  best.clocks = HUGE_VAL;
  Outline& panel = plan.panel;
  panel.batch_count = 1;
  for (Size down = 1, across = 1;;) {
    // Few tiles will want room for partial sums.
    const Size room = problem.room - (plan.tiles() < 2 * slots(*problem.chip, *plan.method, 1) ? problem.room / 8 : 0);
    panel.k = problem.k;
    if (const Size bytes = size_copies(problem, plan); bytes <= room) {
      panel.batch_count = evened(problem.batch_count, room / bytes, 1);
    } else if (may_cut_k) {
      panel.k = k_grain;
      panel.k = evened(problem.k, std::max<Size>(room / size_copies(problem, plan), 1) * k_grain, k_grain);
    }
    if (size_copies(problem, plan) <= room) {
      plan.clocks = estimate(problem, plan);
      if (plan.clocks < best.clocks) best = plan;
      if (panel.k == problem.k) break;
    }
    const bool cuts_m = plan.a_bytes >= plan.b_bytes,
               is_square = problem.written != rocblas_fill_full || problem.b_is_a;
    if ((cuts_m ? panel.m : panel.n) <= side_grain) break;
    if (cuts_m || is_square) down += divide_up(down, 3);
    if (!cuts_m || is_square) across += divide_up(across, 3);
    panel.m = std::min(problem.m, round_up(divide_up(problem.m, down), side_grain));
    panel.n = std::min(problem.n, round_up(divide_up(problem.n, across), side_grain));
  }
  return best.clocks < HUGE_VAL;
}

// Decides which factors the loop needs copied, and in what panels. False if that cannot be done.
bool fit_copies(const Problem& problem, Plan& plan) {
  const Method& method = *plan.method;
  if (method.loop == Loop::elementwise || method.reads_structure) return true;
  plan.copy = method.splits ? Copy::split : problem.stored != problem.input ? Copy::widened : Copy::plain;
  const auto needs_copy = [&](Problem::Side side) {
    const bool is_readable = method.loop != Loop::hopper || (side.mappable && (side.k_major || method.reads_mn_major));
    return plan.copy != Copy::plain || side.structured || !is_readable;
  };
  plan.copies_a = needs_copy(problem.a);
  plan.copies_b = needs_copy(problem.b);
  const bool reads_arrays = (problem.a.indirect && !plan.copies_a) || (problem.b.indirect && !plan.copies_b);
  plan.maps_arrays = method.loop == Loop::hopper && reads_arrays;
  return size_copies(problem, plan) <= problem.room || choose_panel(problem, plan);
}

bool suits(const Problem& problem, const Method& method) {
  if (problem.method != nullptr) return problem.method == &method;
  if (problem.is_fallback) return method.loop == Loop::staged;
  if (problem.k == 0) return method.loop == Loop::elementwise;
  if (method.reads_structure) return problem.a.structured || problem.b.structured;
  if (method.height > problem.row_grain) return false;
  if (method.loop == Loop::streaming) return problem.written == rocblas_fill_full && !problem.has_zeros();
  if (method.loop != Loop::hopper) return true;
  const bool has_32_bit_coordinates = std::max({problem.m, problem.n, problem.k, problem.batch_count}) < 1 << 29;
  return has_32_bit_coordinates && (!method.splits || problem.k >= least_split_depth);
}

int largest_team(const Problem& problem, const Method& method) {
  if (method.loop == Loop::direct)
    return static_cast<int>(std::min<Size>(method.waves, divide_up(problem.k, method.step)));
  // Each block of a team loads whole boxes of b. Only wgmma is fast enough to gain from that.
  const int row_bytes = method.columns * bytes_of(method.input);
  const bool halves =
      method.splits || (bytes_of(method.input) < 8 && row_bytes >= 256 && (row_bytes % 256 == 0 || problem.b.k_major));
  const bool shares = method.loop == Loop::hopper && problem.chip->has_clusters && halves;
  return shares && problem.m > method.rows ? 2 : 1;
}

// Calls offer(plan) for some ways to cut the tiles that are left over after the last round that fills the chip.
void offer_cuts(const Problem& problem, Plan plan, auto offer) {
  const Method& method = *plan.method;
  const int blocks = plan.blocks_in_team(), waves = method.loop == Loop::direct ? 1 : method.waves * blocks;
  const Size steps = divide_up(plan.panel.k, method.step), at_once = slots(*problem.chip, method, plan.team);
  const Size room = problem.room - plan.input_bytes();
  const Size tile_bytes = Size{method.rows} * method.columns * blocks * method.sum_bytes;
  plan.cut_tiles = (plan.tiles() - 1) % at_once + 1;
  Size last_tried = 0;
  for (const Size pieces :
       {2 * plan.cut_tiles, at_once / 4, at_once / 3, at_once / 2, at_once, 2 * at_once, 3 * at_once}) {
    const Size parts = std::min(std::min(pieces, room / tile_bytes) / plan.cut_tiles, steps);
    if (parts < 2 || parts == std::exchange(last_tried, parts)) continue;
    plan.parts = static_cast<int>(divide_up(steps, divide_up(steps, parts)));  // so that no part is empty
    plan.partial_bytes = plan.cut_tiles * plan.parts * tile_bytes;
    plan.counters = plan.cut_tiles * waves * Schedule::counters_for(plan.parts);
    if (plan.counters <= Counters::capacity<Arrivals>) offer(plan);
  }
}

// Calls offer(plan) for the plans of one method. Those that cut k come only if is_worth_cutting().
void offer_plans(const Problem& problem, Candidate candidate, auto offer, auto is_worth_cutting) {
  const Method& method = *candidate.method;
  Plan whole{.method = &method, .panel = problem};
  if (!suits(problem, method) || !fit_copies(problem, whole)) return;
  const auto rate_and_offer = [&](Plan& plan) {
    plan.solution = candidate.first_solution + (plan.parts > 1 ? 1 : 0) + (plan.team > 1 ? 2 : 0);
    plan.clocks = estimate(problem, plan);
    offer(plan);
  };
  const int largest = largest_team(problem, method);
  do {
    rate_and_offer(whole);
    if (method.loop != Loop::elementwise && method.loop != Loop::streaming && is_worth_cutting())
      offer_cuts(problem, whole, rate_and_offer);
    whole.team *= 2;
  } while (whole.team <= largest);
}

// Addresses are left to the kernels, so that a solution stays valid for other matrices of the same shape.
int row_grain_of(const Product& product) {
  const auto grain = [&](const Operand& x) {
    return std::countr_zero<std::uint64_t>(x.offset | x.step | (product.batch_count > 1 ? x.stride : 0));
  };
  const int bits = std::min({3, std::countr_zero<std::uint64_t>(product.m), grain(product.d),
                             product.a.k_major ? 3 : grain(product.a.matrix)});
  return product.written.is_full() ? 1 << bits : 1;
}

}  // namespace

Problem Problem::of(const Queue& queue, const Product& product) {
  const Factor &a = product.a, &b = product.b;
  const auto side = [&](const Factor& factor) {
    return Side{factor.k_major, is_mappable(factor.matrix, product.batch_count), !factor.stored.is_full(),
                factor.matrix.indirect};
  };
  const Type stored = a.matrix.type, scalars = product.alpha.type;
  const bool widens =
      (stored == types::f32 || stored == types::c32) && (scalars == types::f64 || scalars == types::c64);
  // A size query may have null for both factors.
  const bool b_is_a = product.m == product.n && !is_complex_type(stored) && side(a) == side(b) && !side(a).structured &&
                      a.matrix.data != nullptr && a.matrix.data == b.matrix.data &&
                      a.matrix.offset == b.matrix.offset && a.matrix.step == b.matrix.step &&
                      a.matrix.stride == b.matrix.stride;
  return {Outline::of(product),
          &queue.chip,
          std::max(queue.room(), Scratch::partial_bytes),
          stored,
          !widens                   ? stored
          : is_complex_type(stored) ? types::c64
                                    : types::f64,
          product.d.type,
          side(a),
          side(b),
          b_is_a,
          row_grain_of(product),
          queue.force_fma};
}

Size Plan::tiles() const {
  const TileGrid grid(panel, method->rows * blocks_in_team(), method->columns);
  return grid.down * grid.across * panel.batch_count;
}

Schedule Plan::schedule() const {
  return {panel, method->rows * blocks_in_team(), method->columns, method->step, cut_tiles, parts};
}

Size slots(const Chip& chip, const Method& method, int team) {
  return Size{chip.multiprocessors} * method.resident_blocks * (method.has_wave_tiles() ? method.waves : 1) / team;
}

std::vector<Candidate> candidates(const Chip& chip, Type input, bool fma_only) {
  const bool is_single = input == types::f32 || input == types::c32;
  std::vector<Candidate> list;
  int first_solution = 1;
  for (const Method& method : all_methods()) {
    if (method.input != input) continue;
    const bool fits =
        method.shared_bytes <= chip.shared_bytes && (method.waves == 0 || method.wave_width == chip.wave_width);
    const bool allowed = !(fma_only && is_single) || method.is_fma();
    if (fits && allowed && method.rate(chip.family) > 0) list.push_back({&method, first_solution});
    first_solution += solutions_of_method;
  }
  return list;
}

std::vector<Plan> plans(const Problem& problem) {
  std::vector<Plan> list;
  const auto keep_if_best = [&](const Plan& plan) {
    const auto rival = std::ranges::find(list, plan.solution, &Plan::solution);
    if (rival == list.end()) {
      list.push_back(plan);
    } else if (plan.clocks < rival->clocks) {
      *rival = plan;
    }
  };
  for (const Candidate candidate : candidates(*problem.chip, problem.input, problem.fma_only)) {
    offer_plans(problem, candidate, keep_if_best, [] { return true; });
  }
  std::ranges::stable_sort(list, {}, &Plan::clocks);
  // Tuning tools time every plan on the list, so it leaves out those that would take long and cannot win.
  const double limit = 8 * list.front().clocks + 1e7 / problem.chip->multiprocessors;
  std::erase_if(list, [&](const Plan& plan) { return plan.clocks > limit; });
  return list;
}

Plan best_plan(const Problem& problem) {
  if (problem.solution > 0) {
    const std::vector<Plan> list = plans(problem);
    const auto plan = std::ranges::find(list, problem.solution, &Plan::solution);
    if (plan == list.end()) throw Error{rocblas_status_invalid_value};
    return *plan;
  }
  // Methods go in order of promise, so that most need no closer look.
  std::vector<std::pair<double, Candidate>> ranked;
  for (const Candidate candidate : candidates(*problem.chip, problem.input, problem.fma_only)) {
    ranked.emplace_back(least_estimate(problem, *candidate.method), candidate);
  }
  std::ranges::sort(ranked, {}, &std::pair<double, Candidate>::first);
  Plan best{.clocks = HUGE_VAL};
  for (const auto& [least, candidate] : ranked) {
    if (least >= best.clocks) break;
    const auto keep_if_best = [&](const Plan& plan) {
      if (plan.clocks < best.clocks) best = plan;
    };
    offer_plans(problem, candidate, keep_if_best,
                [&, least = least] { return least + least_cost_of_cut < best.clocks; });
  }
  if (best.method == nullptr) throw Error{rocblas_status_not_implemented};  // a size query checks no types
  return best;
}

}  // namespace rook
