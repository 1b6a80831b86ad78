#include "test/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <future>

#include "common/text.hpp"
#include "test/environment.hpp"

namespace rook::client {
namespace {

int64_t environment(const char* name, int64_t value = 1) {
  const char* text = std::getenv(name);
  if (text != nullptr && !(std::istringstream(text) >> value && value > 0))
    fail(name, " must be a positive number, not '", text, "'");
  return value;
}

// Mostly small, or at the edge of a tile.
int64_t random_size(Random& random, int64_t limit) {
  switch (random.between(0, 5)) {
    case 0: return random.between(1, 4);
    case 1: return random.between(1, std::min<int64_t>(limit, 40));
    case 2: return std::min(limit, (int64_t{8} << random.between(0, std::ilogb(limit) - 3)) + random.between(-1, 1));
    case 3: return 8 * random.between(1, limit / 8);
    default: return random.between(1, limit);
  }
}

Value random_scalar(Random& random, bool integer) {
  const auto part = [&] { return integer ? as_double(random.between(-3, 3)) : random.normal(); };
  const double real = part();
  const Value any(real, part());
  return random.pick<Value>({0, 1, -1, {0, 1}, any, any, any, any});
}

void draw_arguments(Problem& p, Random& random, int64_t limit, bool may_be_empty) {
  for (const Parameter& parameter : p.function->parameters) {
    const std::string_view name = parameter.name;
    const bool empty = may_be_empty && random.one_in(25);
    const bool band_width = name == "kl" || name == "ku" || (name == "k" && p.routine().level == 2);
    if (parameter.is_enum()) draw_letter(p, parameter, random);
    if (parameter.kind == Kind::size) p.set(name, empty ? 0 : random_size(random, limit) - (band_width ? 1 : 0));
    if (parameter.kind == Kind::batch) p.batch_count = empty ? 0 : random.between(1, 4);
  }
  // Many small problems take other kernels than a few large ones.
  if (p.function->form != Form::plain && random.one_in(4)) {
    for (int64_t* size : {&p.m, &p.n, &p.k, &p.kl, &p.ku}) *size = std::min(*size, (*size % 19) + 1);
    p.batch_count *= random.between(2, 20);
  }
  p.alpha = random_scalar(random, p.types.back()->integer());
  p.beta = random_scalar(random, p.types.back()->integer());
  p.device_mode = random.one_in(2);
  p.misaligned = random.one_in(3);
  p.out_of_place = random.one_in(2);
}

void draw_steps(Problem& p, Random& random) {
  const bool contiguous = random.one_in(3);
  const auto gap = [&] { return contiguous ? 0 : random.pick<int64_t>({0, 0, 1, 3, 8}); };
  const auto increment = [&] { return contiguous ? 1 : random.pick<int64_t>({1, 1, 2, 3, -1, -2}); };
  p.step.x = increment();
  p.step.y = increment();
  p.fit();
  for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d}) p.step[slot] += gap();
  p.fit();
  for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d, Slot::x, Slot::y}) p.stride[slot] += gap();
  p.fit();
  // One input may serve the whole batch.
  const PerSlot<bool> inputs = shareable(p);
  for (const Layout& operand : layouts(p)) {
    if (inputs[operand.slot] && random.one_in(8)) p.stride[operand.slot] = 0;
  }
}

bool accepted(const Problem& p) { return p.routine().accepts == nullptr || p.routine().accepts(p); }

}  // namespace

Random seeded(std::string_view purpose) {
  auto seed = static_cast<uint64_t>(environment("ROOK_TEST_SEED"));
  const char* chip = std::getenv("MINIHIP_CHIP");  // so that each pass tries other problems
  for (const char letter : concat(purpose, chip != nullptr ? chip : ""))
    seed = (seed * 131) + static_cast<uint8_t>(letter);
  return Random(seed);
}

int64_t effort() { return environment("ROOK_TEST_EFFORT"); }
int64_t seconds_for_each_test() { return environment("ROOK_TEST_TIMEOUT", 900 * effort()); }

bool large_sizes() {
  const char* text = std::getenv("ROOK_TEST_SIZES");
  const std::string_view sizes = text != nullptr ? text : on_gpu() ? "large" : "small";
  if (sizes != "small" && sizes != "large") fail("ROOK_TEST_SIZES must be small or large, not '", sizes, "'");
  return sizes == "large";
}

int64_t repeats() { return large_sizes() ? 100 : 2 * effort(); }

void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::future<void>> threads(count);
  for (int index = 0; index < count; ++index) threads[index] = std::async(std::launch::async, body, index);
  for (auto& thread : threads) thread.get();
}

Problem with(Problem problem, Numbers numbers) {
  for (const auto& [name, value] : numbers) problem.set(name, value);
  problem.fit();
  return problem;
}

std::vector<Problem> one_of_each_type(std::string_view family) {
  std::vector<Problem> all = variants(family);
  std::erase_if(all, [](const Problem& p) { return p.function->form != Form::plain || p.function->wide; });
  return all;
}

Handle fma_handle(size_t workspace_bytes) {
  const Variable variable("ROCBLAS_FORCE_FMA", "1");
  return Handle(workspace_bytes);
}

Problem random_problem(const Problem& variant, Random& random, int64_t limit, bool may_be_empty) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    Problem p = variant;
    draw_arguments(p, random, limit, may_be_empty);
    draw_steps(p, random);
    if (accepted(p)) return p;
  }
  fail(variant.function->name, " accepts no random arguments");
}

int64_t size_limit(const Routine& routine, Random& random) {
  static constexpr std::array<int64_t, 3> usual{3000, 100, 48};
  static constexpr std::array<int64_t, 3> fairly_large{40000, 300, 140};
  static constexpr std::array<int64_t, 3> very_large{300000, 700, 300};
  const auto& large = large_sizes() ? very_large : fairly_large;
  return (random.one_in(8) ? large : usual).at(routine.level - 1);
}

Problem typical_problem(const Problem& variant) {
  Problem p = variant;
  p.alpha = 2;
  p.beta = 3;
  p.out_of_place = true;
  return with(p, {{"m", 5}, {"n", 4}, {"k", 3}, {"kl", 2}, {"ku", 1}, {"batch_count", 2}});
}

DeviceMemory null_pointers(int64_t count) {
  const std::vector<void*> nulls(count);
  return upload(static_cast<const void*>(nulls.data()), nulls.size() * sizeof(void*));
}

bool expect_verified(Trial& trial, rocblas_status status, std::string_view circumstance) {
  const std::string fault = status == rocblas_status_success ? trial.verify().fault : rocblas_status_to_string(status);
  if (!fault.empty()) report(trial.problem, concat(circumstance, fault));
  return fault.empty();
}

bool expect_right(const Handle& handle, Trial& trial) { return expect_verified(trial, trial.run(handle)); }

bool expect_right(const Handle& handle, const Problem& problem, const Source& source) {
  Trial trial(problem, source);
  return expect_right(handle, trial);
}

void expect_status(const Handle& handle, Trial& trial, const std::vector<std::pair<std::string_view, int64_t>>& changes,
                   rocblas_status expected) {
  Call call = trial.call();
  std::string fault;
  for (const auto& [name, value] : changes) call[name] = value;
  handle.set_device_mode(trial.problem.device_mode);
  const rocblas_status status = call(handle);
  if (status != expected)
    fault = concat(rocblas_status_to_string(status), ", not ", rocblas_status_to_string(expected));
  trial.fetch();
  for (const Parameter& parameter : call.function->parameters) {
    if (!parameter.out || !trial.changed(slot_of(parameter))) continue;
    // An empty reduction succeeds, and gives zero.
    const bool zeroed = parameter.is_result() && status == rocblas_status_success && trial.at(Slot::result) == 0.0;
    if (!zeroed && fault.empty()) fault = concat(parameter.name, " changed");
    trial.reset();
  }
  if (fault.empty()) return;
  for (const auto& [name, value] : changes) fault += concat(", with ", name, " = ", value);
  report(trial.problem, fault);
}

void expect_same_bits_in_both_modes(const Handle& handle, Problem problem) {
  std::array<std::vector<Value>, 2> results;
  for (const bool device_mode : {false, true}) {
    problem.device_mode = device_mode;
    Trial trial(problem);
    check(trial.run(handle));
    trial.fetch();
    for (const Layout& output : layouts(problem)) {
      for (int64_t member = 0; output.parameter->out && member < output.members; ++member)
        output.for_each(
            [&](int64_t i, int64_t j) { results[device_mode ? 1 : 0].push_back(trial.at(output.slot, i, j, member)); });
    }
  }
  if (!results[0].empty() && std::memcmp(results[0].data(), results[1].data(), results[0].size() * sizeof(Value)) != 0)
    report(problem, "The two pointer modes gave other bits");
}

}  // namespace rook::client
