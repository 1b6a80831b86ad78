#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/profile.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

constexpr size_t long_list = 10;
constexpr size_t summary_rows = 20;

struct Cost {
  const Profiled* entry;
  double microseconds;  // of one call

  [[nodiscard]] double total() const { return as_double(entry->call_count) * microseconds; }
};

std::string label(const Problem& problem) {
  std::string text(problem.function->name);
  for (const Parameter& parameter : problem.function->parameters) {
    if (parameter.is_enum() || parameter.kind == Kind::size || parameter.kind == Kind::batch)
      text += concat(' ', parameter.name, '=', problem.text(parameter.name));
  }
  return text;
}

void summarise(std::vector<Cost> costs, size_t listed) {
  std::ranges::sort(costs, std::greater{}, &Cost::total);
  double total = 0, calls = 0;
  for (const Cost& cost : costs) {
    total += cost.total();
    calls += as_double(cost.entry->call_count);
  }
  constexpr const char* row = "{:>6} {:>12} {:>10} {:>12} {:>6}  {}";
  print('\n' + fmt::format(row, "share", "total ms", "calls", "us a call", "line", "problem"));
  for (const Cost& cost : std::span(costs).first(std::min(costs.size(), summary_rows))) {
    print(fmt::format(row, fmt::format("{:.1f}%", total > 0 ? 100 * cost.total() / total : 0),
                      fmt::format("{:.3f}", cost.total() / 1e3), cost.entry->call_count,
                      fmt::format("{:.2f}", cost.microseconds), cost.entry->line, label(cost.entry->problem)));
  }
  print(fmt::format("Total: {:.3f} ms for {:.0f} calls, from {} of {} problems.", total / 1e3, calls, costs.size(),
                    listed));
}

}  // namespace

bool replay(const std::string& path, const Settings& settings) {
  const std::vector<Profiled> entries = read_profile(path, settings);
  std::vector<Cost> costs;
  bool all_right = true;
  size_t started = 0;
  for (const Profiled& entry : entries) {
    if (entries.size() >= long_list)
      std::cerr << fmt::format("[{}/{}] {}\n", ++started, entries.size(), label(entry.problem));
    // An application's log may hold calls that failed, which must not keep the others from being timed.
    try {
      entry.problem.require_sizes();
      const Timing timing = time_problem(entry.problem, entry.settings);
      if (!timing.right) fail("the result is wrong");
      if (entry.settings.iterations > 0) costs.push_back({&entry, timing.microseconds});
    } catch (const std::exception& error) {
      std::cerr << concat(path, ", line ", entry.line, ": ", error.what(), '\n');
      all_right = false;
    }
  }
  summarise(costs, entries.size());
  return all_right;
}

}  // namespace rook::client
