#include <algorithm>
#include <cmath>

#include "kernels/gemm/plan/planner.hpp"

namespace rook {
namespace {

// Sizes the packed factors and the kernel's own memory for the plan's panel, and returns their sum.
Size size_inputs(const Problem& problem, Plan& plan) {
  const auto [m, n, k, batch_count] = static_cast<const Extents&>(plan.panel);
  const bool shares = problem.b_is_a && m == problem.m;
  plan.a_bytes = plan.packs_a ? packed_bytes(problem.stored, plan.packing, false, m, k, batch_count) : 0;
  plan.b_bytes = plan.packs_b && !shares ? packed_bytes(problem.stored, plan.packing, true, n, k, batch_count) : 0;
  plan.own_bytes = plan.kernel->own_bytes(problem, plan);
  return plan.input_bytes();
}

// A kernel may not reach rows that lie very far apart, packed or not.
bool fits(const Problem& problem, Plan& plan, Size room) {
  const Factor packed{operand(nullptr, problem.input, packed_pitch(problem.stored, plan.panel.k), 0, false), true};
  const bool is_readable = !(plan.packs_a || plan.packs_b) || plan.kernel->reads_in_place(Problem::Side::of(packed, 1));
  return size_inputs(problem, plan) <= room && is_readable;
}

// The least size of equal panels that needs no more of them than `most` would.
Size evened(Size whole, Size most, Size grain) {
  return most >= whole ? whole : round_up(divide_up(whole, divide_up(whole, most)), grain);
}

// Finds the panel whose packed factors fit and that is expected to be fastest. A cut of k reads d again, and a cut of
// one side packs the other again.
bool choose_panel(const Problem& problem, Plan& best) {
  constexpr Size side_multiple = 256, k_multiple = 128;
  // Panels of k meet in d, which costs no accuracy only if d is as wide as the sums.
  const bool may_cut_k = bytes_of(problem.output) >= std::max(4, bytes_of(problem.input));
  Plan plan = best;
  best.clocks = HUGE_VAL;
  ProblemShape& panel = plan.panel;
  panel.batch_count = 1;
  for (Size down = 1, across = 1;;) {
    // Few tiles will want room for partial sums.
    const Size room = problem.room - (plan.tiles() < 2 * plan.items_at_once(*problem.chip) ? problem.room / 8 : 0);
    panel.k = problem.k;
    if (fits(problem, plan, room)) {
      panel.batch_count = evened(problem.batch_count, room / plan.input_bytes(), 1);
    } else if (may_cut_k) {
      panel.k = k_multiple;
      panel.k = evened(problem.k, std::max<Size>(room / size_inputs(problem, plan), 1) * k_multiple, k_multiple);
    }
    if (fits(problem, plan, room)) {
      plan.clocks = estimate(problem, plan);
      if (plan.clocks < best.clocks) best = plan;
      if (panel.k == problem.k) break;
    }
    const bool cuts_m = plan.a_bytes >= plan.b_bytes,
               is_square = problem.written != rocblas_fill_full || problem.b_is_a;
    if ((cuts_m ? panel.m : panel.n) <= side_multiple) break;
    if (cuts_m || is_square) down += divide_up(down, 3);
    if (!cuts_m || is_square) across += divide_up(across, 3);
    panel.m = std::min(problem.m, round_up(divide_up(problem.m, down), side_multiple));
    panel.n = std::min(problem.n, round_up(divide_up(problem.n, across), side_multiple));
  }
  return best.clocks < HUGE_VAL;
}

}  // namespace

bool plan_packing(const Problem& problem, Plan& plan) {
  const KernelConfig& kernel = *plan.kernel;
  plan.packing = problem.stored != problem.input && !kernel.widens_in_place ? Packing::widened : kernel.packing;
  plan.packs_a = plan.packing != Packing::plain || !kernel.reads_in_place(problem.a);
  plan.packs_b = plan.packing != Packing::plain || !kernel.reads_in_place(problem.b);
  return fits(problem, plan, problem.room) || choose_panel(problem, plan);
}

}  // namespace rook
