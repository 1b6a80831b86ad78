// Hopper. The costs of its own mainloop are a least-squares fit to 700 products on an H100.
#include "targets/sm80/trsm.hpp"
#include "targets/sm90/config.hpp"

namespace rook {
namespace {

constexpr MainloopCosts costs{.load_bytes = 76,
                              .narrow_load = 15,
                              .step_busy = 300,
                              .store_bytes = 45,
                              .store_slot = 1.2,
                              .item_busy = 1300,
                              .launch = 6000};
constexpr double cluster_launch = 500, fallback_launch = 1600, map_launch = 5400;
constexpr double producer_store_bytes = 7;  // where the TMA cannot store

const Registered<Target> target({{"sm90"}, {.own_mainloop = costs}, sm80::trsm_block});

}  // namespace

// An mn-major factor takes several boxes a step.
double HopperConfig::narrow_loads(const Problem& problem, const Plan& plan) const {
  const int a_rows = plan.packs_a || problem.a.k_major ? 0 : tile.m;
  const int b_rows = plan.packs_b || problem.b.k_major ? 0 : tile.n / plan.cluster_size;
  return real(greater(a_rows, b_rows)) / tile.k;
}

ItemCost HopperConfig::item_cost(const Problem& problem, const Plan& plan) const {
  ItemCost cost = KernelConfig::item_cost(problem, plan);
  if (bytes_of(problem.output) == 2 && problem.row_alignment < 8) {
    const Size results = lesser<Size>(plan.panel.m, tile.m) * lesser<Size>(plan.panel.n, tile.n);
    cost.least_busy = real(2 * results) / producer_store_bytes + problem.tuning().own_mainloop.item_busy;
  }
  return cost;
}

double HopperConfig::launch_cost(const Problem& problem, const Plan& plan) const {
  return KernelConfig::launch_cost(problem, plan) + (plan.cluster_size > 1 ? cluster_launch : 0) +
         (may_decline(plan) ? fallback_launch : 0) + (plan.own_bytes > 0 ? map_launch : 0);
}

}  // namespace rook
