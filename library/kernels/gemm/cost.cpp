// The time that a plan is expected to take, in clocks of one multiprocessor.
//
// The constants are a least-squares fit to the times of all listed plans (rocblas-bench --all_solutions) of 380
// products on an H200, most of them of random shape and type. Those of the Hopper loop and of copies are from 700 on an
// H100. Other chips use them too, with their own instruction rates.
#include <algorithm>
#include <cmath>

#include "kernels/gemm/plan.hpp"

namespace rook {
namespace {

// "Busy" time keeps other pieces out of a multiprocessor; latency is time that they can use.
struct Costs {
  double fma_share, widened_share, matrix_share;  // of the instruction's rate, that the loop reaches
  double load_bytes;                              // a clock, from the cache
  double narrow_load;                             // for a wave's load of single elements, or a box of the Hopper loop
  double step_busy, step_latency;
  double store_bytes;  // a clock
  double store_slot;   // for 32 sums, stored or not
  double piece_busy, piece_latency;
  double launch;
};

constexpr Costs costs[] = {
    {0.52, 0.52, 0.52, 96, 0.1, 0.4, 570, 28, 0.1, 0.7, 2000, 3100},  // elementwise
    {0.32, 1.00, 0.74, 63, 3.2, 8.5, 790, 25, 5.3, 49, 1360, 4300},   // direct
    {0.32, 0.83, 0.67, 52, 3.9, 14, 510, 230, 3.6, 49, 200, 6000},    // streaming
    {0.85, 1.00, 0.88, 30, 4.2, 63, 1490, 15, 6.4, 43, 3650, 3200},   // staged
    {1.00, 1.00, 1.00, 76, 15, 300, 0, 45, 1.2, 1300, 0, 6000},       // hopper
};

// Bytes are for a clock of one multiprocessor.
constexpr double memory_bytes = 17.5, cache_bytes = 300, partial_bytes = 13.4, copied_bytes = 7, combined_bytes = 81;
constexpr double outbox_bytes = 7;  // that spare waves store, where the accelerator cannot
constexpr double copy_launch = 5000, fallback_launch = 1600, map_launch = 5400, cluster_launch = 500;
constexpr double combine_latency = least_cost_of_cut, gather_busy = 130, lone_wave_slowdown = 6.4;

// The larger of two limits, rounded off: where they are close, neither hides the other completely.
double overlapped(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }

double real(Size size) { return static_cast<double>(size); }

const Costs& costs_of(const Method& method) { return costs[static_cast<int>(method.loop)]; }

double rate_of(const Method& method, const Chip& chip) {
  const Costs& cost = costs_of(method);
  const bool widens = method.sum_bytes > std::max(4, bytes_of(method.input));
  // The fewer sums a lane has, the more of its instructions read shared memory.
  const bool is_staged_fma = method.loop == Loop::staged && method.is_fma();
  const double reads = is_staged_fma ? 9.0 * method.waves * method.wave_width / (method.rows * method.columns) : 0;
  return method.rate(chip.family) * (method.is_fma() ? cost.fma_share / (1 + reads)
                                     : widens        ? cost.widened_share
                                                     : cost.matrix_share);
}

// The loads of one step that cannot be as wide as they might.
double narrow_loads(const Problem& problem, const Plan& plan) {
  const Method& method = *plan.method;
  const auto count = [&](Problem::Side side, bool is_copied, int rows) -> double {
    if (is_copied) return 0;
    if (method.loop == Loop::hopper) return side.k_major ? 0 : real(rows) / method.step;
    return side.mappable && (side.k_major || !method.has_wave_tiles()) ? 0 : rows * method.step / 32.0;
  };
  const double a = count(problem.a, plan.copies_a, method.rows) / (problem.a.k_major ? 1 : method.height);
  const double b = count(problem.b, plan.copies_b, method.columns / plan.blocks_in_team());
  return method.loop == Loop::hopper ? std::max(a, b) : a + b;
}

// That one block or wave loads in a step.
double step_bytes(const Problem& problem, const Plan& plan) {
  const Method& method = *plan.method;
  const Size rows = std::min<Size>(plan.panel.m, method.rows), columns = std::min<Size>(plan.panel.n, method.columns);
  return (real(rows) + real(columns) / plan.blocks_in_team()) * method.step * bytes_of(problem.input) *
         (method.splits ? 1.5 : 1);
}

// Of one panel, without the launch and the limit of the memory.
double loop_clocks(const Problem& problem, const Plan& plan) {
  const Method& method = *plan.method;
  const Costs& cost = costs_of(method);
  const Chip& chip = *problem.chip;
  const int blocks = plan.blocks_in_team(), turns = plan.team / blocks, sums = method.rows * method.columns;
  const double rows = real(std::min<Size>(plan.panel.m, method.rows));
  const double columns = real(std::min<Size>(plan.panel.n, method.columns));
  const double loaded = step_bytes(problem, plan);

  const double step_busy = overlapped(overlapped(sums * method.step / rate_of(method, chip), loaded / cost.load_bytes),
                                      narrow_loads(problem, plan) * cost.narrow_load + cost.step_busy);
  const bool goes_singly = method.loop == Loop::elementwise && (problem.a.structured || problem.b.structured);
  const double step_latency = method.has_wave_tiles()
                                  ? cost.step_latency + lone_wave_slowdown * step_busy
                                  : overlapped(cost.step_latency * (goes_singly ? method.step : 1), step_busy);
  const double piece_busy = rows * columns * bytes_of(problem.output) / cost.store_bytes + sums * cost.store_slot / 32 +
                            cost.piece_busy + gather_busy * (turns - 1);
  const bool sends_slowly = method.loop == Loop::hopper && bytes_of(problem.output) == 2 && problem.row_grain < 8;
  const double sending = sends_slowly ? rows * columns * 2 / outbox_bytes + cost.piece_busy : 0;
  const double at_once = real(slots(chip, method, plan.team)) * (method.loop == Loop::elementwise ? 256 : 1);

  const auto phase = [&](Size pieces, Size most_steps) {
    if (pieces == 0) return 0.0;
    const Size steps = problem.has_zeros() ? divide_up(most_steps, 2) : most_steps;  // on average
    const double busy = std::ceil(real(pieces) * blocks / chip.multiprocessors) *
                        std::max(real(steps) * step_busy + piece_busy, sending);
    if (method.loop == Loop::hopper) return std::max(busy, real(most_steps) * step_busy + piece_busy);
    const auto lifetime = [&](Size count) { return real(divide_up(count, turns)) * step_latency + cost.piece_latency; };
    return overlapped(busy, std::max(std::ceil(real(pieces) / at_once) * lifetime(steps), lifetime(most_steps)));
  };
  const Size steps = divide_up(plan.panel.k, method.step);
  return phase(plan.tiles() - plan.cut_tiles, steps) + phase(plan.cut_tiles * plan.parts, divide_up(steps, plan.parts));
}

}  // namespace

double least_estimate(const Problem& problem, const Method& method) {
  const TileGrid grid(problem, method.rows, method.columns);
  const double sums = real(grid.down * method.rows) * real(grid.across * method.columns) * real(problem.batch_count);
  const double depth = real(problem.has_zeros() ? problem.k / 2 : problem.k);
  const Costs& cost = costs_of(method);
  return overlapped(sums * depth / rate_of(method, *problem.chip) / problem.chip->multiprocessors, cost.piece_latency) +
         cost.launch;
}

double estimate(const Problem& problem, const Plan& plan) {
  const Method& method = *plan.method;
  const double processors = problem.chip->multiprocessors;
  const double m = real(plan.panel.m), n = real(plan.panel.n), k = real(plan.panel.k),
               members = real(plan.panel.batch_count);

  const double traffic = ((m + n) * k * bytes_of(problem.input) + m * n * bytes_of(problem.output)) * members;
  double clocks = overlapped(loop_clocks(problem, plan), traffic / processors / memory_bytes) + costs_of(method).launch;
  if (plan.blocks_in_team() > 1) clocks += cluster_launch;
  const double steps = real(plan.tiles() * plan.blocks_in_team()) * real(divide_up(plan.panel.k, method.step));
  clocks += steps * step_bytes(problem, plan) / processors / cache_bytes;

  const double tile_bytes = method.rows * method.columns * method.sum_bytes;
  for (int count = plan.parts; count > 1; count = divide_up(count, Schedule::fan_in)) {
    clocks += combine_latency + (std::min(count, Schedule::fan_in) + 1) * tile_bytes / combined_bytes;
  }
  clocks += real(plan.partial_bytes) / processors / partial_bytes;

  if (const double copied = real(plan.a_bytes + plan.b_bytes); copied > 0) {
    clocks += copy_launch + copied / processors / copied_bytes;
  }
  if (plan.has_fallback()) clocks += fallback_launch + (plan.maps_arrays ? map_launch : 0);
  // A short last panel costs less than the others, but a panel of k also reads d again.
  const double k_panels = k == 0 ? 1 : real(problem.k) / k;
  clocks = clocks * k_panels + (k_panels - 1) * m * n * members * bytes_of(problem.output) / processors / memory_bytes;
  return clocks * real(problem.m) / m * real(problem.n) / n * real(problem.batch_count) / members;
}

}  // namespace rook
