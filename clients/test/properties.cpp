// What must hold for every function, on random problems.
#include <algorithm>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

int64_t size_limit(const Routine& routine, Random& random) {
  static constexpr std::array<int64_t, 3> usual{3000, 100, 48};
  static constexpr std::array<int64_t, 3> large_on_host{40000, 300, 140};
  static constexpr std::array<int64_t, 3> large_on_gpu{300000, 700, 300};
  const auto& large = on_gpu() ? large_on_gpu : large_on_host;
  return (random.one_in(8) ? large : usual).at(routine.level - 1);
}

// Outputs in host memory are written during the call, which a graph cannot repeat.
bool writes_on_host(const Problem& problem) {
  return std::ranges::any_of(layouts(problem),
                             [](const Layout& operand) { return operand.on_host && operand.parameter->out; });
}

}  // namespace

void test_random_problems(std::string_view family) {
  const std::vector<Problem> all = variants(family);
  const int64_t count = effort() * std::max<int64_t>(3 * std::ssize(all), 120);
  const Handle handle;
  Random random = seeded(family);
  for (int64_t done = 0; done < count && !too_many_failures(); ++done) {
    const Problem& variant = all[done % all.size()];
    Trial trial(random_problem(variant, random, size_limit(variant.routine(), random)));
    if (!expect_right(handle, trial)) continue;
    trial.reset();
    check(trial.run(handle));
    trial.fetch();
    if (!trial.repeated()) report(trial.problem, "A second run gave other bits");
  }
}

// An input that a zero scalar makes unread may hold NaN, or be null, in both pointer modes.
void test_unread_operands(std::string_view family) {
  const Handle handle;
  for (const Problem& variant : variants(family)) {
    for (int zeros = 2; zeros < 8 && !too_many_failures(); ++zeros) {
      Problem problem = typical_problem(variant);
      problem.device_mode = problem.device_mode || (zeros & 1) != 0;
      if ((zeros & 2) != 0) problem.alpha = 0;
      if ((zeros & 4) != 0) problem.beta = 0;
      if (!variant.function->has((zeros & 4) != 0 ? "beta" : "alpha")) continue;
      Trial trial(problem);
      if (!expect_right(handle, trial)) continue;
      Call call = trial.call();
      for (const Layout& operand : layouts(problem)) {
        if (!operand.shape.read && !operand.parameter->out) call[operand.parameter->name] = Word{};
      }
      trial.reset();
      expect_verified(trial, call(handle), "With unread inputs null: ");
    }
  }
}

void test_graphs(std::string_view family) {
  Random random = seeded(concat(family, " in a graph"));
  for (const Problem& variant : variants(family)) {
    if (too_many_failures()) return;
    if (variant.function->wide && effort() == 1) continue;  // a new handle is slow, and _64 adds nothing to a capture
    Problem problem = random_problem(variant, random, size_limit(variant.routine(), random), false);
    if (writes_on_host(problem)) problem.device_mode = true;
    Trial trial(problem);
    expect_capturable(trial);
  }
}

}  // namespace rook::client
