// The time that a plan is expected to take.
#include <algorithm>
#include <cmath>

#include "kernels/gemm/plan.hpp"

namespace rook {
namespace {

// A loop's costs on one multiprocessor, in clocks. "Busy" time keeps other pieces out; latency they can hide.
struct Costs {
  double efficiency;  // the share of its instruction's rate that it reaches
  double load_bytes;  // a clock, from the cache
  double step_busy, step_latency;
  double store_bytes;  // a clock
  double piece_busy, piece_latency;
  double launch;
};

constexpr Costs costs[] = {
    {1.0, 64, 0.4, 700, 16, 1.5, 1200, 0},    // elementwise
    {0.8, 24, 20, 900, 32, 70, 1500, 0},      // direct
    {0.8, 24, 20, 900, 32, 25, 500, 1200},    // streaming
    {0.7, 32, 60, 1100, 32, 300, 2000, 500},  // staged
    {0.92, 44, 20, 0, 48, 600, 0, 4000},      // hopper
};

constexpr double memory_bytes = 13;  // a clock and multiprocessor
constexpr double copy_launch = 3500, fallback_launch = 2500;
constexpr double combine_latency = 3500, combine_bytes = 48;

// The larger of two limits, rounded off: where they are close, neither hides the other completely.
double overlapped(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }

double real(Size size) { return static_cast<double>(size); }

}  // namespace

double least_estimate(const Problem& problem, const Method& method) {
  const TileGrid grid(problem, method.rows, method.columns);
  const double products =
      real(grid.down * method.rows) * real(grid.across * method.columns) * real(problem.k) * real(problem.batch_count);
  const Costs& cost = costs[static_cast<int>(method.loop)];
  return products / (problem.has_zeros() ? 2 : 1) / method.rate(problem.chip->family) / cost.efficiency /
             problem.chip->multiprocessors +
         cost.launch + cost.piece_latency;
}

double estimate(const Problem& problem, const Plan& plan) {
  const Method& method = *plan.method;
  const Costs& cost = costs[static_cast<int>(method.loop)];
  const Chip& chip = *problem.chip;
  const auto [m, n, k, batch_count] = static_cast<const Extents&>(plan.panel);
  const double in_bytes = bytes_of(problem.input), out_bytes = bytes_of(problem.output),
               processors = chip.multiprocessors;
  const int blocks = method.loop == Loop::hopper ? plan.team : 1, turns = method.loop == Loop::direct ? plan.team : 1;

  const double rows = real(std::min<Size>(m, method.rows)), columns = real(std::min<Size>(n, method.columns));
  const double arithmetic = method.rows * method.columns * method.step / method.rate(chip.family) / cost.efficiency;
  const double loaded = (rows + columns / blocks) * method.step * in_bytes * (method.splits ? 1.5 : 1);
  const double step_busy = overlapped(arithmetic, loaded / cost.load_bytes) + cost.step_busy;
  const double step_latency =
      method.has_wave_tiles() ? cost.step_latency + 4 * arithmetic : overlapped(cost.step_latency, step_busy);
  const double piece_busy = rows * columns * out_bytes / cost.store_bytes + cost.piece_busy * turns;
  const double at_once = real(slots(chip, method, plan.team)) * (method.loop == Loop::elementwise ? 256 : 1);

  const auto phase = [&](double pieces, double steps) {
    const double busy = std::ceil(pieces * blocks / processors) * (steps * step_busy + piece_busy);
    if (method.loop == Loop::hopper) return busy;
    return overlapped(busy,
                      std::ceil(pieces / at_once) * (std::ceil(steps / turns) * step_latency + cost.piece_latency));
  };
  const double tiles = real(plan.tiles());
  const Size steps = divide_up(problem.has_zeros() ? k / 2 : k, method.step);
  double clocks = phase(tiles - real(plan.cut_tiles), real(steps)) +
                  phase(real(plan.cut_tiles * plan.parts), real(divide_up(steps, plan.parts)));

  const double traffic = ((real(m) + real(n)) * real(k) * in_bytes + real(m) * real(n) * out_bytes) * real(batch_count);
  clocks = overlapped(clocks, traffic / processors / memory_bytes) + cost.launch;

  const double tile_bytes = method.rows * method.columns * method.sum_bytes;
  for (int count = plan.parts; count > 1; count = divide_up(count, Schedule::fan_in)) {
    clocks += combine_latency + (std::min(count, Schedule::fan_in) + 1) * tile_bytes / combine_bytes;
  }
  clocks += real(plan.partial_bytes) / processors / memory_bytes;

  if (const double copied = real(plan.a_bytes + plan.b_bytes); copied > 0) {
    clocks += copy_launch + 2 * copied / processors / memory_bytes + (method.splits ? fallback_launch : 0);
  }
  const auto panels = [](Size whole, Size panel) { return whole == 0 ? 1 : real(whole) / real(panel); };
  return clocks * panels(problem.m, m) * panels(problem.n, n) * panels(problem.k, k) *
         panels(problem.batch_count, batch_count);
}

}  // namespace rook
