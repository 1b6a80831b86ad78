// Fits a family's costs to the times of plans, and prints them for its tuning.cpp. docs/architecture.md has the steps.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <sstream>

#include "kernels/gemm/plan/planner.hpp"

using namespace rook;

namespace {

struct Sample {
  Problem problem;
  Plan plan;
  double clocks;
};

// From rows of: type, transposes, m, n, k, batch count, beta, solution index, microseconds.
std::vector<Sample> read_samples(const Chip& chip, double megahertz) {
  const std::map<char, Type> by_letter{{'h', types::f16}, {'b', types::bf16}, {'i', types::i8}, {'s', types::f32},
                                       {'d', types::f64}, {'c', types::c32},  {'z', types::c64}};
  std::vector<Sample> samples;
  for (std::string line; std::getline(std::cin, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    char letter = 0, op_a = 0, op_b = 0;
    Extents size{};
    double beta = 0, microseconds = 0;
    int solution = 0;
    std::istringstream row(line);
    row >> letter >> op_a >> op_b >> size.m >> size.n >> size.k >> size.batch_count >> beta >> solution >> microseconds;
    if (!row || !by_letter.contains(letter) || microseconds <= 0)
      throw std::runtime_error("Cannot read the row " + line);
    const Type type = by_letter.at(letter);
    const auto factor = [&](Size rows, bool k_major) {
      return Factor{operand(nullptr, type, k_major ? size.k : rows, rows * size.k, false), k_major};
    };
    const Operand d = operand(nullptr, type == types::i8 ? types::i32 : type, size.m, size.m * size.n, false);
    const Product product{size, {.type = type}, factor(size.m, op_a != 'N'), factor(size.n, op_b == 'N'), {}, d, d};
    Problem problem = Problem::of(chip, Arena::usual_limit, false, product);
    problem.solution = solution;
    const Plan plan = best_plan(problem);
    if (plan.solution == solution) samples.push_back({problem, plan, microseconds * megahertz});
  }
  return samples;
}

using Fields = std::vector<std::pair<const char*, double*>>;

#define FIELD(record, name) {#name, &(record).name}

Fields fields_of(MainloopCosts& costs) {
  return {FIELD(costs, fma_share), FIELD(costs, matrix_share), FIELD(costs, load_bytes),  FIELD(costs, narrow_load),
          FIELD(costs, step_busy), FIELD(costs, step_latency), FIELD(costs, store_bytes), FIELD(costs, store_slot),
          FIELD(costs, item_busy), FIELD(costs, item_latency), FIELD(costs, launch)};
}

Fields fields_of(Tuning& tuning) {
  return {FIELD(tuning, memory_bytes),  FIELD(tuning, cache_bytes),       FIELD(tuning, unshared_bytes),
          FIELD(tuning, fixup_latency), FIELD(tuning, fixup_bytes),       FIELD(tuning, partial_bytes),
          FIELD(tuning, k_wave_busy),   FIELD(tuning, lone_wave_slowdown)};
}

// The root mean square of the logarithm of estimate over time.
double error_of(const std::vector<Sample>& samples) {
  double sum = 0;
  for (const Sample& sample : samples)
    sum += std::pow(std::log(estimate(sample.problem, sample.plan) / sample.clocks), 2);
  return std::sqrt(sum / real(std::ssize(samples)));
}

// A search along one field at a time, in ever finer ratios. A field that the samples hardly depend on stays as it is.
void fit(const Fields& fields, const std::vector<Sample>& samples) {
  constexpr double least_gain = 2e-5;
  double best = error_of(samples);
  for (int round = 0; round < 200; ++round) {
    const double ratio = 1 + 0.5 * std::pow(0.98, round);
    for (const auto& [name, field] : fields) {
      for (const double factor : {ratio, 1 / ratio}) {
        const double before = std::exchange(*field, *field * factor), error = error_of(samples);
        if (error < best - least_gain) {
          best = error;
        } else {
          *field = before;
        }
      }
    }
  }
}

std::string text_of(const Fields& fields) {
  std::string text;
  for (const auto& [name, field] : fields)
    text += fmt::format("{}.{} = {:g}", text.empty() ? "" : ", ", name, std::stod(fmt::format("{:.3g}", *field)));
  return text;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::runtime_error("Usage: fit-costs TARGET MULTIPROCESSORS MEGAHERTZ < TIMES");
  const Family& family = family_of(arguments[1]);
  Target target = target_of(family);
  const Chip chip{.family = &family,
                  .target = &target,
                  .multiprocessors = std::stoi(arguments[2]),
                  .has_clusters = family.has_wgmma};
  const std::vector<Sample> samples = read_samples(chip, std::stod(arguments[3]));
  if (samples.empty()) throw std::runtime_error("There are no times");

  Tuning& tuning = target.tuning;
  const std::pair<const char*, MainloopCosts*> mainloops[] = {
      FIELD(tuning, elementwise),  FIELD(tuning, direct),       FIELD(tuning, streaming),   FIELD(tuning, staged),
      FIELD(tuning, own_mainloop), FIELD(tuning, fma_mainloop), FIELD(tuning, lds_mainloop)};
  Fields all = fields_of(tuning);
  for (const auto& [name, costs] : mainloops) std::ranges::copy(fields_of(*costs), std::back_inserter(all));
  const double before = error_of(samples);
  fit(all, samples);
  fmt::print("// {} times. The error was {:.3f}, and is {:.3f}.\n", samples.size(), before, error_of(samples));
  for (const auto& [name, costs] : mainloops) {
    const auto uses_it = [&, costs = costs](const Sample& sample) {
      return &(tuning.*sample.plan.kernel->costs) == costs;
    };
    if (std::ranges::any_of(samples, uses_it)) fmt::print(".{} = {{{}}},\n", name, text_of(fields_of(*costs)));
  }
  fmt::print("{}\n", text_of(fields_of(tuning)));
} catch (const Error&) {
  std::cerr << "A solution index is not valid on that target\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
