// What must hold for every function, on random problems.
#include <algorithm>
#include <thread>

#include "common/text.hpp"
#include "test/graph_support.hpp"

namespace rook::client {
namespace {

// Outputs in host memory are written during the call, which a graph cannot repeat.
bool writes_on_host(const Problem& problem) {
  return std::ranges::any_of(layouts(problem),
                             [](const Layout& operand) { return operand.on_host && operand.parameter->out; });
}

// A reduction is refused. rotg and rotmg need no device, and run at once. Neither spoils the capture.
void expect_left_out_of_capture(Trial& trial) {
  const Handle handle;
  rocblas_status status{};
  capture(handle.stream(), [&] { status = trial.run(handle); });
  const Problem& p = trial.problem;
  const bool reduces = std::ranges::any_of(p.function->parameters, &Parameter::is_result);
  if (!reduces || (!p.function->has("y") && p.step.x < 0)) {  // the latter is a quick return
    expect_verified(trial, status, "In a capture: ");
  } else if (trial.fetch(); status != rocblas_status_not_implemented || trial.changed(Slot::result)) {
    report(p, concat("A host result in a capture gave ", rocblas_status_to_string(status), ", or changed"));
  }
}

// A null operand makes the library wait for the scalars. These leave it to the kernels to see that they are zero.
void expect_right_on_wild_inputs(const Handle& handle, Trial& trial) {
  const DeviceMemory array = null_pointers(trial.problem.batch_count);
  constexpr int64_t unmapped = 4096;
  Call call = trial.call();
  for (const Layout& operand : layouts(trial.problem)) {
    if (!operand.shape.read && !operand.parameter->out)
      call[operand.parameter->name] = operand.by_pointer_array ? Word::to(array.get()) : Word{unmapped};
  }
  handle.set_device_mode(trial.problem.device_mode);
  expect_verified(trial, call(handle), "With unread inputs at unmapped addresses: ");
}

void expect_random_problems_right(const std::vector<Problem>& all, Random random) {
  const Handle roomy, cramped(1024);
  for (size_t done = 0; done < std::max<size_t>(3 * all.size(), 120) && !too_many_failures(); ++done) {
    const Problem& variant = all[done % all.size()];
    Trial trial(random_problem(variant, random, size_limit(variant.routine(), random)));
    const Handle& handle = random.one_in(4) ? cramped : roomy;
    ++random_problems_run;
    if (!expect_verified(trial, trial.run(handle), &handle == &cramped ? "With --workspace 1024: " : "")) continue;
    trial.reset();
    check(trial.run(handle));
    trial.fetch();
    if (!trial.repeated()) report(trial.problem, "A second run gave other bits");
  }
}

}  // namespace

// Each unit of effort is a round with its own seed, and the rounds share the cores.
void test_random_problems(std::string_view family) {
  const std::vector<Problem> all = variants(family);
  std::atomic<int64_t> next = 0;
  on_threads(std::clamp<int64_t>(std::thread::hardware_concurrency(), 1, effort()), [&](int) {
    for (int64_t round = next++; round < effort(); round = next++)
      expect_random_problems_right(all, seeded(concat(family, ' ', round)));
  });
}

// On sizes at which several blocks share each sum.
void test_repeats(std::string_view family) {
  const std::vector<Problem> all = variants(family);
  Random random = seeded(concat(family, " again"));
  Problem p = typical_problem(random.pick(all));
  const bool writes_matrix = std::ranges::any_of(p.function->parameters, [](const Parameter& parameter) {
    return parameter.out && parameter.kind > Kind::vector;
  });
  const int64_t scale = large_sizes() ? 8 : 1;
  const int64_t order = writes_matrix ? 150 : 275 * scale;
  switch (p.routine().level) {
    case 1: p.n = 10001 * scale; break;
    case 2: p = with(p, {{"m", order}, {"n", order}, {"k", 70}, {"kl", 70}, {"ku", 70}}); break;
    default: p = with(p, {{"m", 70 * scale}, {"n", 33}, {"k", 500 * scale}});
  }
  Trial trial(with(p, {}));
  if (!trial.repeats(Handle(), repeats())) report(trial.problem, "Another run gave other bits");
}

void test_pointer_modes(std::string_view family) {
  const Handle handle;
  std::vector<Problem> all = variants(family);
  std::erase_if(all, [](const Problem& variant) { return typical_problem(variant).device_mode; });  // it has only one
  Random random = seeded(concat(family, " in both modes"));
  for (int64_t done = 0; done < 40 * effort() && !too_many_failures(); ++done) {
    const Problem& variant = random.pick(all);
    expect_same_bits_in_both_modes(handle,
                                   random_problem(variant, random, size_limit(variant.routine(), random), false));
  }
}

// An input that a zero scalar makes unread may hold NaN, be null or point nowhere, in both pointer modes.
void test_unread_operands(std::string_view family) {
  const Handle handle;
  Random random = seeded(concat(family, " unread"));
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

      Problem larger = random_problem(variant, random, size_limit(variant.routine(), random), false);
      larger.alpha = problem.alpha;
      larger.beta = problem.beta;
      larger.device_mode = problem.device_mode;
      Trial wild(with(larger, {}));
      expect_right_on_wild_inputs(handle, wild);
    }
  }
}

// With scalars that leave nothing to do, the output keeps its bits, in both pointer modes.
void test_quick_returns(std::string_view family) {
  const Handle handle;
  Random random = seeded(concat(family, " with nothing to do"));
  for (const Problem& variant : variants(family)) {
    for (const bool device_mode : {false, true}) {
      Problem p = random_problem(variant, random, size_limit(variant.routine(), random), false);
      p.device_mode = device_mode;
      p.out_of_place = false;
      p.alpha = family.starts_with("scal") ? 1 : 0;
      p.beta = 1;
      if (p.function->has("k") && p.routine().level == 3 && random.one_in(3)) p.alpha = 2, p.k = 0;
      Trial trial(with(p, {}));
      trial.poison();
      expect_status(handle, trial, {}, rocblas_status_success);
      if (too_many_failures()) return;
    }
  }
}

bool has_quick_return(std::string_view family) {
  const bool always_writes = family.starts_with("tr") || family.starts_with("geam");
  return !always_writes && variants(family).front().function->has("alpha");
}

void test_graphs(std::string_view family) {
  Random random = seeded(concat(family, " in a graph"));
  for (const Problem& variant : variants(family)) {
    if (too_many_failures()) return;
    if (variant.function->wide && effort() == 1) continue;  // a new handle is slow, and _64 adds nothing to a capture
    Problem problem = random_problem(variant, random, size_limit(variant.routine(), random), false);
    const bool takes_both_modes = !typical_problem(variant).device_mode;
    for (const bool device_mode : {false, true}) {
      problem.device_mode = device_mode || !takes_both_modes;
      Trial trial(problem);
      writes_on_host(problem) ? expect_left_out_of_capture(trial) : expect_capturable(trial);
    }
  }
}

}  // namespace rook::client
