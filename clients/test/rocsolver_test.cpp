// Calls the private entry points by their mangled names, as rocSOLVER's loader binds them.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <memory>
#include <tuple>

#include "common/text.hpp"
#include "test/graph_support.hpp"

namespace rook::client {
namespace {

struct Import {
  std::string_view family, parameters, symbols;
};

constexpr Import imports[] = {
#include "test/rocsolver_imports.inc"
};

template <class Signature> Signature* find(std::string_view symbol) {
  void* address = dlsym(RTLD_DEFAULT, std::string(symbol).c_str());
  if (address == nullptr) fail(symbol, " is not exported");
  return reinterpret_cast<Signature*>(address);
}

template <class Signature> Signature* find_only(std::string_view family) {
  return find<Signature>(split(std::ranges::find(imports, family, &Import::family)->symbols).front());
}

// Every parameter is an integer or a pointer, which Linux's 64-bit ABIs pass alike, and extra ones are not read.
using Words = std::array<int64_t, 28>;
template <class... Each>
__attribute__((no_sanitize("undefined"))) rocblas_status invoke(std::string_view symbol, Each... words) {
  return find<rocblas_status(Each...)>(symbol)(words...);
}
rocblas_status call_with(std::string_view symbol, const Words& words) {
  return std::apply([&](auto... each) { return invoke(symbol, each...); }, words);
}
int64_t word(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

// The public function that does the same.
Problem twin(const Import& import, std::string_view symbol) {
  const auto has = [&](std::string_view part) { return symbol.find(part) != std::string_view::npos; };
  const bool complex = has("complex"), single = has("If");
  const std::string_view family = import.family == "ger" && complex ? "geru" : import.family;
  const char letter = (complex ? "zc" : "ds")[single ? 1 : 0];
  return problem(concat(family, has("batched") ? "_batched" : "_strided_batched"), {&letter, 1});
}

// Runs a trial through a private entry point, with each pointer moved back by an offset of its own. `factors`, if any,
// multiply alpha and beta for each member of the batch.
rocblas_status run(const Handle& handle, const Trial& trial, const Import& import, std::string_view symbol,
                   const std::vector<double>& factors = {}) {
  const Problem& p = trial.problem;
  const std::vector<Layout> operands = layouts(p);
  Call call = trial.call();
  std::vector<DeviceMemory> kept;
  const auto keep = [&](const auto& all) {
    return word(kept.emplace_back(upload(all.data(), all.size() * sizeof all[0])).get());
  };
  Words words{word(handle)};
  size_t count = 1;
  const Layout* last = nullptr;
  int64_t offset = 0;
  const auto pointer = [&](const Layout& operand) {
    last = &operand;
    const void* data = call[operand.parameter->name];
    const int64_t size = operand.type->size;
    if (operand.parameter->kind == Kind::scalar && !factors.empty()) {
      std::vector<std::byte> values(2 * factors.size() * size, std::byte{0xFF});
      const Value value = operand.slot == Slot::alpha ? p.alpha : p.beta;
      for (size_t member = 0; member < factors.size(); ++member)
        operand.type->store(&values[2 * member * size], factors[member] * value);
      return keep(values);
    }
    if (operand.parameter->follows_pointer_mode()) return word(data);
    if (!operand.shape.overwrites) offset = 5 + (3 * static_cast<int64_t>(count));
    if (!operand.by_pointer_array) return word(data) - (offset * size);
    std::vector<int64_t> members(operand.members);
    copy_bytes(members.data(), data, members.size() * sizeof(int64_t));
    for (int64_t& member : members) member -= offset * size;
    return keep(members);
  };
  const auto value = [&](std::string_view name) -> int64_t {
    if (name == "0" || name == "sub_stride") return 0;
    if (name == "sub_batch_count") return 1;
    if (name == "offset") return offset;
    if (name == "step") return last->step;
    if (name == "stride" && last->parameter->kind == Kind::scalar)
      return factors.empty() && p.device_mode ? 0 : 2;  // host pointer mode ignores it
    if (name == "stride") return last->stride;
    const auto operand = std::ranges::find(operands, name, [](const Layout& each) { return each.parameter->name; });
    return operand != operands.end() ? pointer(*operand) : p.get(name);
  };
  for (const std::string_view name : split(import.parameters)) words.at(count++) = value(name);
  handle.set_device_mode(p.device_mode);
  const rocblas_status status = call_with(symbol, words);
  check(hipDeviceSynchronize());
  return status;
}

void for_each_routine(const auto& visit) {
  for (const Import& import : imports) {
    if (import.parameters.empty()) continue;
    for (const std::string_view symbol : split(import.symbols)) {
      SCOPED_TRACE(symbol);
      if (!too_many_failures()) visit(import, symbol);
    }
  }
}

// rocSOLVER holds a loan of workspace, with its own data in it, while it calls.
void expect_right_beside_a_loan(size_t user_bytes) {
  constexpr size_t bytes = 4096;
  const Handle handle(user_bytes);
  rocblas_device_malloc_base* loan = nullptr;
  void* borrowed = nullptr;
  check(rocblas_device_malloc_alloc(handle, &loan, 1, bytes));
  check(rocblas_device_malloc_ptr(loan, &borrowed));
  check(hipDeviceSynchronize());
  std::vector<char> before(bytes, 'x'), after(bytes);
  copy_bytes(borrowed, before.data(), bytes);
  for_each_routine([&](const Import& import, std::string_view symbol) {
    Random random = seeded(concat(symbol, user_bytes));
    for (int64_t round = 0; round < 2 * effort(); ++round) {
      Trial trial(random_problem(twin(import, symbol), random, round % 2 == 0 ? 24 : 96));
      expect_verified(trial, run(handle, trial, import, symbol));
    }
  });
  copy_bytes(after.data(), borrowed, bytes);
  EXPECT_EQ(after, before);
  check(rocblas_device_malloc_free(loan));
}

TEST(Rocsolver, RoutinesTakeOffsetsWhileTheWorkspaceGrowsPastALoan) { expect_right_beside_a_loan(0); }
TEST(Rocsolver, RoutinesTakeOffsetsWhileTheWholeWorkspaceIsLent) { expect_right_beside_a_loan(4096); }

TEST(Rocsolver, EachMemberHasItsOwnScalars) {
  const Handle handle;
  const std::vector<double> factors{1, -2, 4};
  for_each_routine([&](const Import& import, std::string_view symbol) {
    if (import.parameters.find("alpha stride") == std::string_view::npos) return;
    Problem p = with(typical_problem(twin(import, symbol)), {{"batch_count", std::ssize(factors)}});
    p.device_mode = true;
    Trial together(p);
    check(run(handle, together, import, symbol, factors));
    together.fetch();
    for (int64_t member = 0; member < p.batch_count; ++member) {
      Problem scaled = p;
      scaled.alpha *= factors[member];
      scaled.beta *= factors[member];
      Trial alone(scaled);
      if (!expect_right(handle, alone)) return;
      for (const Layout& output : layouts(p)) {
        if (!output.parameter->out) continue;
        output.for_each([&](int64_t i, int64_t j) {
          ASSERT_EQ(together.at(output.slot, i, j, member), alone.at(output.slot, i, j, member));
        });
      }
    }
  });
}

// geblttrf passes the addresses of its own variables, whatever the mode. They are gone before a graph is replayed.
TEST(Rocsolver, GemmTakesHostScalarsInDeviceMode) {
  const Handle handle;
  const Problem p = typical_problem(problem("gemm_strided_batched", "d"));
  Trial trial(p);
  Call call = trial.call();
  const auto symbols = split(std::ranges::find(imports, "gemm", &Import::family)->symbols);
  const auto symbol =
      std::ranges::find_if(symbols, [](auto each) { return each.find("gemm_templateId") < each.size(); });
  handle.set_device_mode(true);
  double alpha = p.alpha.real(), beta = p.beta.real();
  const Instance instance = instantiate(capture(handle.stream(), [&] {
    check(call_with(
        *symbol,
        {word(handle), p.trans_a,  p.trans_b,       p.m, p.n,      p.k,        word(&alpha), word(call["a"]), 0,
         p.step.a,     p.stride.a, word(call["b"]), 0,   p.step.b, p.stride.b, word(&beta),  word(call["c"]), 0,
         p.step.c,     p.stride.c, p.batch_count}));
  }));
  alpha = beta = NAN;
  expect_replay_right(instance, handle.stream(), trial, "With host scalars in device mode");
}

TEST(Rocsolver, TrtriInvertsEachPartOfAMember) {
  const Handle handle;
  Problem p = with(typical_problem(problem("trtri_strided_batched", "d")), {{"batch_count", 6}, {"outofplace", 1}});
  Trial trial(p);
  Call call = trial.call();
  const auto symbols = split(std::ranges::find(imports, "trtri", &Import::family)->symbols);
  const auto symbol =
      std::ranges::find_if(symbols, [](auto each) { return each.find("trtri_templateId") < each.size(); });
  handle.set_device_mode(p.device_mode);
  expect_verified(trial,
                  call_with(*symbol, {word(handle), p.uplo, p.diag, p.n, word(call["a"]), 0, p.step.a, 3 * p.stride.a,
                                      p.stride.a, word(call["inva"]), 0, p.step.d, 3 * p.stride.d, p.stride.d, 2, 3}));
}

TEST(Rocsolver, NoRoutineAsksForScratch) {
  for (const Import& import : imports) {
    if (!import.family.starts_with("trsm_workspace")) continue;
    for (const std::string_view symbol : split(import.symbols)) {
      const auto has = [&](std::string_view part) { return symbol.find(part) != std::string_view::npos; };
      const size_t first = has("max") ? 4 : has("_64") ? 8 : 6;
      std::vector<size_t> sizes(has("trsm_workspace_max") ? 3 : 5, 1);
      Words words{rocblas_side_left};
      for (size_t at = 0; at < sizes.size(); ++at) words.at(first + at) = word(&sizes[at]);
      EXPECT_EQ(call_with(symbol, words), rocblas_status_success) << symbol;
      EXPECT_EQ(sizes, std::vector<size_t>(sizes.size())) << symbol;
    }
  }
  EXPECT_EQ(find_only<size_t(int, int)>("trtri_temp_elements")(1000, 2), 0);
  EXPECT_EQ(find_only<size_t(int, int)>("hemv_symv_kernel_workspace_size")(1000, 2), 0);
}

TEST(Rocsolver, AHandleKeepsItsDataUntilItEnds) {
  using Access = rocblas_status(rocblas_handle, std::shared_ptr<void>&);
  std::shared_ptr<void> data = std::make_shared<int>(), found = data;
  {
    const Handle handle;
    check(find_only<Access>("get_data_ptr")(handle, found));
    EXPECT_EQ(found, nullptr);
    check(find_only<Access>("set_data_ptr")(handle, data));
    check(find_only<Access>("get_data_ptr")(handle, found));
    EXPECT_EQ(found, data);
    EXPECT_EQ(data.use_count(), 3);
    const auto* device = find_only<const hipDeviceProp_t*(rocblas_handle)>("get_device_prop")(handle);
    EXPECT_EQ(concat(device->name, " (", device->gcnArchName, ')'), device_name());
  }
  EXPECT_EQ(data.use_count(), 2);
  EXPECT_EQ(find_only<Access>("get_data_ptr")(nullptr, found), rocblas_status_invalid_handle);
}

}  // namespace
}  // namespace rook::client
