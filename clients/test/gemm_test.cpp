// What is particular to gemm: its plans, workspaces, own argument rules, and faults reported against other libraries.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "test/gemm_support.hpp"
#include "test/graph_support.hpp"

namespace rook::client {
namespace {

class GemmPlans : public testing::TestWithParam<std::string_view> {
 protected:
  static Problem sized(std::string_view name, int64_t m, int64_t n, int64_t k, int64_t batch_count = 1) {
    Problem p = problem(name, GetParam());
    p.alpha = {2, -1};
    return with(p, {{"m", m}, {"n", n}, {"k", k}, {"batch_count", batch_count}});
  }

  static Problem transposed(Problem p, std::string_view letters) {
    p.set_letter("transa", letters.substr(0, 1));
    p.set_letter("transb", letters.substr(1));
    p.step = p.stride = {};
    return with(p, {});
  }

  static Problem adding_c(Problem p, bool out_of_place) {
    p.beta = {-3, 1};
    p.out_of_place = out_of_place;
    return with(p, {{"ldd", p.step.c + 16}});
  }

  void expect_all_right(const Problem& p) { expect_every_plan_right(handle_, p); }

  Handle handle_;
};

// Several tiles each way, none of them whole at the edge, and nothing aligned.
TEST_P(GemmPlans, Ragged) {
  const int64_t scale = large_sizes() ? 4 : 1;
  for (const std::string_view letters : {"NN", "TN", "NC", "CT"}) {
    const bool tall = letters[0] == 'N';
    Problem p =
        transposed(sized("gemm_ex", ((tall ? 260 : 34) * scale) + 1, ((tall ? 18 : 258) * scale) + 1, 259), letters);
    p.misaligned = true;
    p.device_mode = letters[1] != 'N';
    expect_all_right(tall == p.device_mode ? p : adding_c(p, tall));
  }
}

TEST_P(GemmPlans, Aligned) {
  for (const std::string_view letters : {"NN", "TN", "NT", "CC"}) {
    const bool tall = letters[1] == 'N';
    Problem p = transposed(
        large_sizes() ? sized("gemm_ex", 512, 384, 576) : sized("gemm_ex", tall ? 256 : 32, tall ? 32 : 272, 256),
        letters);
    if (large_sizes() && letters != "TN") p.initialization = Initialization::rand_int;  // as in ManyTiles
    expect_all_right(letters[0] == 'N' ? p : adding_c(p, tall));
  }
}

// More tiles than the chip has room for, so that a block takes several. On integers all plans give the same bits,
// which makes their results quick to check.
TEST_P(GemmPlans, ManyTiles) {
  if (large_sizes() && (GetParam() == "h" || GetParam() == "hhsss" || GetParam() == "bbbbs"))
    GTEST_SKIP() << "Like the others";
  Problem p = large_sizes() ? sized("gemm_ex", 2320, 2064, 272) : sized("gemm_ex", 400, 272, 16);
  p.initialization = Initialization::rand_int;
  expect_all_right(p);
}

// An error bound at this depth would hide a lost term. Sums of small integers are exact, so none can hide here.
TEST_P(GemmPlans, Deep) {
  const int64_t k = large_sizes() ? 40000 : 2400;
  const auto a = [](int64_t i, int64_t l) { return as_double(((i + (l / 2)) % 2 * 2) - 1); };
  const auto b = [](int64_t l, int64_t j) { return as_double((l + j) % 3 == 0 ? 2 : -1); };
  for (const Problem& p : {transposed(sized("gemm_ex", 16, 16, k), "TN"),
                           adding_c(sized("gemm_strided_batched_ex", 7, 5, k + 3, 2), true)}) {
    expect_all_right(p);
    Trial trial(p, [&](Slot slot, int64_t i, int64_t j, Value) {
      return slot == Slot::a ? (p.transposed() ? a(j, i) : a(i, j)) : slot == Slot::b ? b(i, j) : 1;
    });
    std::array<std::array<double, 3>, 2> sums{};  // the rows repeat after two, and the columns after three
    for (int64_t l = 0; l < p.k; ++l) {
      for (int64_t at = 0; at < 6; ++at) sums.at(at % 2).at(at / 2) += a(at % 2, l) * b(l, at / 2);
    }
    for_each_plan(handle_, trial, [&] {
      check(trial.run(handle_));
      expect_product(trial, [&](int64_t i, int64_t j) { return (p.alpha * sums.at(i % 2).at(j % 3)) + p.beta; });
    });
  }
}

TEST_P(GemmPlans, Thin) {
  const int64_t length = large_sizes() ? 5000 : 300;
  expect_all_right(adding_c(sized("gemm_ex", length, 4, 272), false));
  expect_all_right(transposed(sized("gemm_ex", length + 1, 1, 263), "TN"));
  expect_all_right(transposed(sized("gemm_ex", 1, length, 100), "NT"));
  expect_all_right(sized("gemm_ex", 3 * length, 8, 8));
}

TEST_P(GemmPlans, Batches) {
  const int64_t scale = large_sizes() ? 20 : 1;
  expect_all_right(sized("gemm_strided_batched_ex", 3, 3, 3, 37 * scale));
  expect_all_right(adding_c(transposed(sized("gemm_batched_ex", 23, 17, 9, 5 * scale), "CN"), true));
  expect_all_right(adding_c(sized("gemm_strided_batched_ex", 16, 16, 16, 9 * scale), false));
  Problem large = transposed(sized("gemm_strided_batched_ex", 80, 48, 272, large_sizes() ? 12 : 2), "TN");
  expect_all_right(large);
  large.stride.a = 0;
  expect_all_right(large);
  for (const bool misaligned : {false, true}) {
    Problem arrays = adding_c(transposed(sized("gemm_batched_ex", 48, 32, 256, 2 * scale), "NT"), misaligned);
    arrays.misaligned = misaligned;
    expect_all_right(arrays);
  }
}

// Only the device sees the pointers of an array. One that is misaligned, in any operand, must be noticed.
TEST_P(GemmPlans, OneMisalignedMember) {
  Trial trial(adding_c(transposed(sized("gemm_batched_ex", 48, 24, 128, 3), "TN"), true));
  for (const Layout& operand : layouts(trial.problem)) {
    if (!operand.by_pointer_array) continue;
    std::array<std::byte*, 3> members{};
    copy_bytes(static_cast<void*>(members.data()), trial.call()[operand.parameter->name], sizeof members);
    const auto bytes = static_cast<size_t>(operand.shape.footprint(operand.step) * operand.type->size);
    const DeviceMemory moved = allocate(bytes + operand.type->size);
    std::byte* const home = std::exchange(members[1], moved.get() + operand.type->size);
    const DeviceMemory array = upload(static_cast<const void*>(members.data()), sizeof members);
    for_each_plan(handle_, trial, [&] {
      copy_bytes(members[1], home, bytes);
      Call call = trial.call();
      call[operand.parameter->name] = Word::to(array.get());
      const rocblas_status status = call(handle_);
      check(hipDeviceSynchronize());
      copy_bytes(home, members[1], bytes);
      expect_verified(trial, status, concat("with a misaligned member of ", operand.parameter->name));
    });
  }
}

TEST_P(GemmPlans, NoProduct) {
  for (const bool device_mode : {false, true}) {
    Problem p = adding_c(sized("gemm_ex", 40, 24, 256), true);
    p.device_mode = device_mode;
    p.alpha = 0;
    expect_all_right(p);
    p.beta = 1;
    expect_all_right(with(p, {{"k", 0}}));
  }
}

TEST_P(GemmPlans, NullFactors) {
  for (const bool device_mode : {false, true}) {
    Problem p = adding_c(sized("gemm_ex", 48, 32, 256), true);
    p.device_mode = device_mode;
    p.alpha = 0;
    Trial trial(p);
    for_each_plan(handle_, trial, [&] {
      Call call = trial.call();
      call["a"] = call["b"] = Word{};
      expect_verified(trial, call(handle_), "With unread inputs null: ");
    });
  }
}

// CUDA gives a thread its context at the first call that needs one.
TEST_P(GemmPlans, FirstCallOfAThread) {
  Trial trial(transposed(sized("gemm_ex", 48, 32, 256), "TN"));
  for_each_plan(handle_, trial, [&] {
    rocblas_status status{};
    on_threads(1, [&](int) { status = trial.run(handle_); });
    expect_verified(trial, status, "As a thread's first call: ");
  });
}

TEST_P(GemmPlans, QuickReturn) {
  Problem p = adding_c(sized("gemm_ex", 144, 40, 528), false);
  p.alpha = 0;
  p.beta = 1;
  p.device_mode = true;
  Trial trial(p);
  trial.poison();
  for_each_plan(handle_, trial, [&] { expect_status(handle_, trial, {}, rocblas_status_success); });
}

TEST_P(GemmPlans, SpecialValues) {
  if (element(GetParam()[0]).integer()) GTEST_SKIP() << "Integers have none";
  Random random = seeded(concat(GetParam(), " on special values"));
  for (const std::string_view letters : {"NT", "TN"}) {
    const Problem p = transposed(sized("gemm_ex", large_sizes() ? 272 : 48, large_sizes() ? 137 : 17, 144), letters);
    for_each_special_trial(p, random, [&](Trial& trial, std::string_view circumstance) {
      for_each_plan(handle_, trial, [&] { expect_verified(trial, trial.run(handle_), circumstance); });
    });
  }
}

TEST_P(GemmPlans, Captured) {
  Trial trial(adding_c(sized("gemm_ex", 33, 40, 515), false));
  for_each_plan(handle_, trial, [&] { expect_capturable(trial); });
}

TEST_P(GemmPlans, Repeats) {
  Trial trial(adding_c(sized("gemm_ex", 70, 33, large_sizes() ? 4100 : 520), false));
  for_each_plan(handle_, trial, [&] {
    if (!trial.repeats(handle_, repeats())) report(trial.problem, "Another run gave other bits");
  });
}

TEST_P(GemmPlans, Unmapped) {
  for (const std::string_view letters : {"NT", "TN"}) {
    for (const int64_t extra : {0, 1}) {
      Trial trial(transposed(adding_c(sized("gemm_ex", 48 + extra, 16 + extra, 144 + extra), false), letters));
      for_each_plan(handle_, trial, [&] { expect_right_beside_holes(handle_, trial, true); });
    }
  }
}

TEST_P(GemmPlans, Failures) {
  if (on_gpu()) GTEST_SKIP() << "Only host can make calls fail";
  // This value makes the split of single precision leave word for the kernel after it.
  Trial trial(adding_c(sized("gemm_ex", 9, 7, 131), false), [&](Slot slot, int64_t i, int64_t j, Value random) {
    return slot == Slot::a && i + j == 0 ? 0x1p-70 : random;
  });
  for_each_plan(handle_, trial, [&] { expect_survives_failures(trial); });
}

TEST_P(GemmPlans, FarOffsets) {
  if (on_gpu() && element(GetParam()[0]).size > 4) GTEST_SKIP() << "It takes too much memory";
  Random random = seeded(GetParam());
  Arena arena;
  for (const std::string_view letters : {"NT", "TN"}) {
    Problem p = transposed(sized("gemm_strided_batched_ex", 48, 32, 144, 2), letters);
    p.function = problem("gemm_strided_batched_ex", GetParam(), true).function;
    Trial trial(adding_c(p, false));
    for_each_plan(handle_, trial, [&] { expect_right_far_apart(handle_, trial, random, arena); });
  }
}

TEST_P(GemmPlans, SmallWorkspaces) {
  std::vector<Trial> trials;
  trials.emplace_back(
      adding_c(large_sizes() ? sized("gemm_ex", 501, 303, 2051) : sized("gemm_ex", 71, 53, 1501), false));
  trials.emplace_back(sized("gemm_strided_batched_ex", 40, 24, large_sizes() ? 30001 : 301, 3));
  for (const size_t bytes : {size_t{1} << 10, size_t{1} << 20, size_t{32} << 20}) {
    const Handle handle(bytes);
    for (Trial& trial : trials) {
      const auto expect = [&] { expect_right(handle, trial); };
      if (bytes <= size_t{1} << 20 && (large_sizes() || &trial == &trials.back())) {
        for_each_plan(handle, trial, expect);
      } else {
        trial.reset();
        expect();
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GemmPlans, testing::ValuesIn(split(find_routine("gemm_ex")->combinations)),
                         [](const auto& test) { return std::string(test.param); });

// The copies that its fast plans make of these operands do not fit in the workspace that PyTorch gives.
TEST(Gemm, LargerThanTheWorkspace) {
  if (!large_sizes()) GTEST_SKIP() << "It takes too long";
  const Handle handle(size_t{32} << 20);
  for (const char* letters : {"s", "hhhhs"}) {
    expect_right(handle, with(problem("gemm_ex", letters), {{"m", 1025}, {"n", 1023}, {"k", 9001}}));
  }
}

// One column takes gemv's kernel, and must come out the same.
TEST(Gemm, RealValuedScalarsMakeNoNanOfAnInfinity) {
  const Handle handle;
  for (const int64_t n : {1, 2}) {
    Problem p = with(problem("gemm", "c"), {{"m", 3}, {"n", n}, {"k", 1}});
    p.alpha = p.beta = 2;
    Trial trial(p, [](Slot slot, int64_t i, int64_t, Value) {
      return Value((slot == Slot::a && i == 0) || (slot == Slot::c && i == 1) ? HUGE_VAL : 1, 1);
    });
    check(trial.run(handle));
    expect_product(trial, [](int64_t i, int64_t) { return Value(i < 2 ? HUGE_VAL : 2, i == 0 ? HUGE_VAL : 6); });
  }
}

TEST(Gemm, SolutionIndices) {
  const Handle handle;
  Trial trial(
      with(problem("gemm_ex", "s"), {{"m", 40}, {"n", 30}, {"k", 20}, {"algo", rocblas_gemm_algo_solution_index}}));
  const std::vector<rocblas_int> listed = solutions(handle, trial.call());
  ASSERT_FALSE(listed.empty());
  EXPECT_GT(std::ranges::min(listed), 0);
  EXPECT_EQ(std::set(listed.begin(), listed.end()).size(), listed.size());
  for (const rocblas_int valid : listed) {
    for (const int64_t index : {valid, valid + 1, valid % 1000 + 1}) {
      const auto status = index == valid ? rocblas_status_success : rocblas_status_invalid_value;
      expect_status(handle, trial, {{"solution_index", index}, {"flags", rocblas_gemm_flags_check_solution_index}},
                    status);
      if (index != valid) expect_status(handle, trial, {{"solution_index", index}}, status);
    }
    // The finest split-K, which gives way where k is too short for it.
    const rocblas_int split = (valid / 100 * 100) + 70;
    if (valid % 100 != 0) expect_right(handle, with(trial.problem, {{"solution_index", split}}));
  }
  expect_status(handle, trial, {{"solution_index", INT32_MAX}}, rocblas_status_invalid_value);
  const float zero = 0;
  Call without_product = trial.call();
  without_product["alpha"] = Word::to(&zero);
  without_product["solution_index"] = INT32_MAX;
  EXPECT_EQ(without_product(handle), rocblas_status_invalid_value);
  for (const int64_t index : {-1, -2, INT32_MIN})
    expect_right(handle, with(trial.problem, {{"solution_index", index}}));
  expect_right(handle, with(trial.problem,
                            {{"solution_index", INT32_MAX}, {"algo", rocblas_gemm_algo_standard}, {"flags", 1 << 20}}));
}

TEST(Gemm, ASolutionServesAnyAlignment) {
  const Handle handle;
  Problem p = with(problem("gemm_ex", "s"), {{"m", 64}, {"n", 16}, {"k", 16}});
  const std::vector<rocblas_int> listed = solutions(handle, Trial(p).call());
  p.misaligned = true;
  for (const rocblas_int index : listed)
    expect_right(handle, with(p, {{"algo", rocblas_gemm_algo_solution_index}, {"solution_index", index}}));
}

TEST(Gemm, SolutionLists) {
  const Handle handle;
  for (const std::string_view name : {"gemm_ex", "gemm_batched_ex", "gemm_strided_batched_ex"}) {
    const Trial trial(with(problem(name, "hhhhs"), {{"m", 64}, {"n", 64}, {"k", 512}, {"batch_count", 2}}));
    const std::vector<rocblas_int> listed = solutions(handle, trial.call());
    Call query = solutions_query(trial.call());
    EXPECT_EQ(query(nullptr), rocblas_status_invalid_handle);
    EXPECT_EQ(query(handle), rocblas_status_invalid_pointer);

    std::array<rocblas_int, 2> short_list{-1, -1};
    rocblas_int size = 1;
    query["list_array"] = Word::to(short_list.data());
    query["list_size"] = Word::to(&size);
    check(query(handle));
    EXPECT_TRUE(size == 1 && short_list[0] == listed.at(0) && short_list[1] == -1) << name;
    query["list_array"] = Word{};
    query["m"] = 0;
    size = -7;
    check(query(handle));
    EXPECT_EQ(size, -7) << name;
    query["m"] = -1;
    EXPECT_EQ(query(handle), rocblas_status_invalid_size);

    if (name == "gemm_strided_batched_ex") continue;
    Call by_type = trial.call().redirected(function_named(concat("rocblas_", name, "_get_solutions_by_type")));
    by_type["input_type"] = by_type["output_type"] = rocblas_datatype_f16_r;
    const std::vector<rocblas_int> all = listed_by(handle, by_type);
    for (const rocblas_int index : listed) EXPECT_EQ(std::ranges::count(all, index), 1) << name << ' ' << index;
    by_type["list_size"] = Word::to(&size);
    by_type["output_type"] = rocblas_datatype_f64_c;
    EXPECT_EQ(by_type(handle), rocblas_status_not_implemented);
    EXPECT_EQ(by_type(nullptr), rocblas_status_invalid_handle);
  }
}

TEST(Gemm, OwnArgumentRules) {
  const Handle handle;
  for (const bool device_mode : {false, true}) {
    Problem p = typical_problem(problem("gemm_strided_batched_ex", "s"));
    p.device_mode = device_mode;
    Trial apart(p);
    for (const char* name : {"a", "b", "c", "d"}) {
      expect_status(handle, apart, {{name, 0}}, rocblas_status_invalid_pointer);
      Call call = apart.call();
      call[name] = Word::to(static_cast<const char*>(call[name]) + 2);
      EXPECT_EQ(call(handle), rocblas_status_invalid_size) << "misaligned " << name;
    }
    expect_status(handle, apart, {{"compute_type", rocblas_datatype_bf16_r}, {"m", -1}},
                  rocblas_status_not_implemented);
    expect_status(handle, apart, {{"a_type", rocblas_datatype_f64_r}, {"m", 0}}, rocblas_status_success);

    p.out_of_place = false;
    Trial in_place(with(p, {}));
    expect_status(handle, in_place, {{"ldd", p.step.c + 1}}, rocblas_status_invalid_size);
    expect_status(handle, in_place, {{"d_type", rocblas_datatype_f64_r}}, rocblas_status_invalid_value);
    expect_status(handle, in_place, {{"stride_d", p.stride.c + 1}}, rocblas_status_invalid_size);

    p.function = problem("gemm", "s").function;
    Trial plain(with(p, {}));
    for (const char* name : {"a", "b", "c"}) expect_status(handle, plain, {{name, 0}}, rocblas_status_invalid_pointer);
    p.beta = 1;
    Trial no_product(with(p, {{"k", 0}}));
    expect_status(handle, no_product, {{"alpha", 0}, {"a", 0}, {"b", 0}, {"c", 0}, {"ldb", 0}}, rocblas_status_success);
  }
}

// Runs the problem on constant operands, and expects that value in all of the result.
void expect_all(const Problem& p, double expected, PerSlot<double> inputs = {1, 1, 1}) {
  Trial trial(p, [&](Slot slot, int64_t, int64_t, Value) { return inputs[slot]; });
  check(trial.run(Handle()));
  expect_product(trial, [&](int64_t, int64_t) { return expected; });
}

TEST(GemmFaults, SmallestProduct) { expect_all(with(problem("gemm", "s"), {{"m", 1}, {"n", 1}, {"k", 1}}), 6, {2, 3}); }

TEST(GemmFaults, FirstCallsOnManyThreads) {
  on_threads(16, [](int) { expect_all(with(problem("gemm", "s"), {{"m", 64}, {"n", 64}, {"k", 64}}), 64); });
}

TEST(GemmFaults, UnitDimension) { expect_all(with(problem("gemm", "d"), {{"m", 1}, {"n", 10}, {"k", 10000}}), 10000); }

// The operands may take gigabytes, so A and B are one run of ones that is made on the device.
template <class T> void expect_deep_sum(const char* letter, int64_t m, int64_t n, int64_t k) {
  const size_t bytes = m * k * sizeof(T);
  const DeviceMemory ones = allocate(bytes);
  T alpha = 1;
  T beta = 0;
  copy_bytes(ones.get(), &alpha, sizeof alpha);
  repeat(ones.get(), sizeof alpha, bytes);
  std::vector<T> c(m * n);
  const DeviceMemory device_c = upload(c.data(), c.size() * sizeof(T));
  const Problem p = with(problem("gemm", letter), {{"m", m}, {"n", n}, {"k", k}});
  const Handle handle;
  check(bind(p, {.a = ones.get(), .b = ones.get(), .c = device_c.get(), .alpha = &alpha, .beta = &beta})(handle));
  copy_bytes(c.data(), device_c.get(), c.size() * sizeof(T));
  EXPECT_EQ(std::ranges::count(c, static_cast<T>(k)), m * n) << p.command();
}

TEST(GemmFaults, DeepSumsAreExact) {
  expect_deep_sum<double>("d", 2, 2, large_sizes() ? 8000000 : 80000);
  expect_deep_sum<float>("s", 144, 16, large_sizes() ? 7000000 : 7000);
}

TEST(GemmFaults, HalfSumsDoNotStall) {
  for (const char* name : {"gemm", "gemm_ex"})
    expect_all(with(problem(name, "h"), {{"m", 3}, {"n", 2}, {"k", 4096}}), 4096);
}

TEST(GemmFaults, BatchesPastTheGridLimit) {
  for (const char* name : {"gemm_batched", "gemm_strided_batched"}) {
    expect_all(with(problem(name, "s"), {{"m", 2}, {"n", 2}, {"k", 2}, {"batch_count", 65539}}), 2);
  }
}

TEST(GemmFaults, CapturedFirstCall) {
  Trial trial(with(problem("gemm", "s"), {{"m", 64}, {"n", 64}, {"k", 64}}), [](auto...) { return 1; });
  expect_capturable(trial);
  expect_product(trial, [](int64_t, int64_t) { return 64; });
}

TEST(GemmFaults, HalfSubnormalsSurvive) {
  const Numbers numbers{{"m", 64}, {"n", 64}, {"k", 64}, {"flags", rocblas_gemm_flags_fp16_alt_impl}};
  expect_all(with(problem("gemm_ex", "hhhhs"), numbers), 0x1p-9, {1, 0x1p-15});
}

// gfx90a's matrix cores flush them. Only some k hold them here, so sums pass through blocks with and without.
TEST(GemmFaults, SixteenBitSubnormalsSurviveOnEveryPlan) {
  struct Case {
    const char* types;
    double small, other;
  };
  const Handle handle;
  for (const Case c : {Case{"hhsss", 0x1p-24, 3},
                       {"hhsss", -0x3ffp-24, 0x1p-24},
                       {"bbsss", 0x1p-133, 0x1p100},
                       {"bbsss", 0x1p-70, -0x1p-70}}) {
    for (const Slot holder : {Slot::a, Slot::b}) {
      const auto holds = [](int64_t outer, int64_t k) { return outer % 19 == 5 && k == outer + 30; };
      Trial trial(with(problem("gemm_ex", c.types), {{"m", 40}, {"n", 40}, {"k", 160}}),
                  [&](Slot slot, int64_t i, int64_t j, Value) {
                    const auto [outer, k] = slot == Slot::a ? std::pair(i, j) : std::pair(j, i);
                    return slot == holder ? (holds(outer, k) ? c.small : 0) : (k < 64 ? c.other : 1);
                  });
      for_each_plan(handle, trial, [&] {
        check(trial.run(handle));
        expect_product(
            trial, [&](int64_t i, int64_t j) { return (holder == Slot::a ? i : j) % 19 == 5 ? c.small * c.other : 0; });
      });
    }
  }
}

// gfx90a scales halves by what it sees in one step of k. A value that would then overflow may lie in any step.
TEST(GemmFaults, LargeHalvesAmongSubnormalsOnEveryPlan) {
  const Handle handle;
  for (const double large : {15.0, 63.0, 64.0, -65504.0}) {
    for (const int64_t place : {3, 159}) {
      const auto value = [&](int64_t row, int64_t k) {
        if (row % 2 == 0) return k == 70 ? 0x1p-24 : 0;
        return k == place ? large : 0;
      };
      Trial trial(with(problem("gemm_ex", "hhsss"), {{"m", 40}, {"n", 40}, {"k", 160}}),
                  [&](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::a ? value(i, j) : 0x1p-20; });
      for_each_plan(handle, trial, [&] {
        check(trial.run(handle));
        expect_product(trial, [&](int64_t i, int64_t) { return (i % 2 == 0 ? 0x1p-24 : large) * 0x1p-20; });
      });
    }
  }
}

TEST(GemmFaults, EmptySumStillScalesC) {
  Problem p = problem("gemm", "s");
  p.beta = 2;
  expect_all(with(p, {{"m", 3}, {"n", 3}, {"k", 0}}), 6, {.c = 3});
}

TEST(GemmFaults, MisalignedBatch) {
  for (const char* letter : {"h", "s", "d", "c", "z"}) {
    Problem p = with(problem("gemm_batched", letter), {{"m", 3}, {"n", 3}, {"k", 3}, {"batch_count", 4}});
    p.misaligned = true;
    expect_all(p, 3);
  }
}

}  // namespace
}  // namespace rook::client
