// Level 1 and gemv: values and shapes that the random tests do not reach.
#include <gtest/gtest.h>

#include <set>
#include "test/plan_log.hpp"

namespace rook::client {
namespace {

// The result of a reduction of these numbers.
double reduced(const char* family, const char* letters, const std::vector<double>& x) {
  Trial trial(with(problem(family, letters), {{"n", std::ssize(x)}}),
              [&](Slot, int64_t i, int64_t, Value) { return x[i]; });
  check(trial.run(Handle()));
  trial.fetch();
  return trial.at(Slot::result).real();
}

TEST(Norm, NeitherOverflowsNorUnderflows) {
  for (const double scale : {0x1p-149, 0x1p-70, 0x1p70, 0x1p125}) {
    for (const char* type : {"s", "c"}) EXPECT_EQ(reduced("nrm2", type, {3 * scale, -4 * scale}), 5 * scale);
  }
  // Two of these straddle the limits between the three sums.
  for (const double scale : {0x1p-1074, 0x1p-600, 0x1p-513, 0x1.2p484, 0x1p600, 0x1p1021}) {
    for (const char* type : {"d", "z"}) EXPECT_DOUBLE_EQ(reduced("nrm2", type, {3 * scale, -4 * scale}), 5 * scale);
  }
  EXPECT_EQ(reduced("nrm2_ex", "hhhhs", {3000, 4000}), 5000);
  EXPECT_EQ(reduced("nrm2_ex", "bbbbs", {0x3p100, 0x4p100}), 0x5p100);
}

TEST(Norm, PassesOnNanAndInfinity) {
  for (const double other : {1e-300, 1.0, 1e300}) {
    EXPECT_TRUE(std::isnan(reduced("nrm2", "d", {other, NAN})));
    EXPECT_EQ(reduced("nrm2", "d", {other, -HUGE_VAL}), HUGE_VAL);
  }
}

TEST(Dot, SixteenBitsSumInSinglePrecision) {
  for (const char* type : {"h", "b"}) EXPECT_EQ(reduced("dot", type, std::vector<double>(4096, 1)), 4096);
}

TEST(Extreme, FirstNanOrFirstTieWins) {
  for (const char* type : {"s", "d", "c", "z"}) {
    EXPECT_EQ(reduced("iamax", type, {8, -7, 9, 5, 9, 8, 7, 7}), 3);
    EXPECT_EQ(reduced("iamin", type, {HUGE_VAL, HUGE_VAL}), 1);
    EXPECT_EQ(reduced("iamax", type, {0, 0}), 1);
    for (const char* family : {"iamax", "iamin"}) {
      std::vector<double> x(30000, 1);
      EXPECT_EQ(reduced(family, type, x), 1);
      x[5] = 0;
      x[6] = HUGE_VAL;
      x[17001] = x[17002] = x[29999] = NAN;
      EXPECT_EQ(reduced(family, type, x), 17002);
    }
  }
}

TEST(Reduction, IsZeroWithoutElements) {
  for (const bool device_mode : {false, true}) {
    for (const char* name : {"asum_strided_batched", "nrm2_strided_batched", "iamax_strided_batched"}) {
      Problem p = with(problem(name, "d"), {{"n", 5}, {"incx", 0}, {"batch_count", 3}});
      p.device_mode = device_mode;
      expect_right(Handle(), p);
    }
  }
}

TEST(Reduction, ManyResultsReachTheHost) {
  const Handle handle;
  for (const int64_t count : {128, 129, 60000}) {
    expect_right(handle, with(problem("dot_batched", "z"), {{"n", 2}, {"batch_count", count}}));
  }
  expect_right(handle, with(problem("nrm2_strided_batched", "z"), {{"n", 300}, {"batch_count", 2000}}));
}

TEST(Reduction, HostResultIsRefusedInACaptureWhichGoesOn) {
  const Handle handle;
  const Trial trial(with(problem("asum", "s"), {{"n", 5}}));
  check(hipStreamBeginCapture(handle.stream(), hipStreamCaptureModeGlobal));
  testing::internal::CaptureStderr();
  EXPECT_EQ(trial.run(handle), rocblas_status_not_implemented);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("rocblas_pointer_mode_device"), std::string::npos);
  hipGraph_t graph = nullptr;
  ASSERT_EQ(hipStreamEndCapture(handle.stream(), &graph), hipSuccess);
  check(hipGraphDestroy(graph));
}

// Each call reads what the one before it wrote, and the result comes long after a short wait for it has been given up.
TEST(Reduction, WaitsForQueuedWork) {
  const int n = large_sizes() ? 1 << 20 : 1 << 12;
  const std::vector<double> ones(n, 1);
  const DeviceMemory x = upload(ones.data(), n * sizeof(double));
  const DeviceMemory y = upload(ones.data(), n * sizeof(double));
  const Handle handle;
  auto* sums = reinterpret_cast<double*>(y.get());
  for (int call = 0; call < 999; ++call)
    check(rocblas_daxpy(handle, n, ones.data(), reinterpret_cast<double*>(x.get()), 1, sums, 1));
  double total = 0;
  check(rocblas_dasum(handle, n, sums, 1, &total));
  EXPECT_EQ(total, 1000.0 * n);
}

// Odd strides give the members every combination of alignments.
TEST(LongVectors, AtAnyAlignment) {
  const Handle handle;
  constexpr int64_t n = 140001;
  for (const char* name : {"swap_strided_batched", "dot_strided_batched", "iamin_strided_batched"}) {
    for (const int64_t stride_y : {n, n + 1}) {
      expect_right(handle, with(problem(name, "d"), {{"n", n}, {"stride_y", stride_y}, {"batch_count", 2}}));
    }
  }
}

TEST(BatchScalars, EachMemberHasItsOwn) {
  const Handle handle;
  check(rocblas_set_batch_alpha_stride(handle, 2));
  check(rocblas_set_batch_beta_stride(handle, 1));
  const std::array<float, 6> scalars{2, 1, 0, 9, 5, 9};
  const DeviceMemory on_device = upload(scalars.data(), sizeof scalars);
  Trial trial(with(typical_problem(problem("gemv_batched", "s")), {{"batch_count", 3}}), [](auto...) { return 1; });
  expect_status(handle, trial, {}, rocblas_status_not_implemented);  // host scalars have no stride
  Call call = trial.call();
  call["alpha"] = call["beta"] = Word::to(on_device.get());
  handle.set_device_mode(true);
  check(call(handle));
  trial.fetch();
  for (size_t i = 0; i < 3; ++i)
    EXPECT_EQ(trial.at(Slot::y, 2, 0, static_cast<int64_t>(i)).real(), (4 * scalars.at(2 * i)) + scalars.at(i));
}

TEST(Rotg, GivesBlasValuesWithoutOverflow) {
  const Handle handle;
  // a, b, and then r, z, c, s.
  for (auto [a, b, r, z, c, s] :
       std::initializer_list<std::array<float, 6>>{{3, 4, 5, 5.F / 3, .6F, .8F},
                                                   {-4, 3, -5, -.6F, .8F, -.6F},
                                                   {0, 2, 2, 1, 0, 1},
                                                   {0, 0, 0, 0, 1, 0},
                                                   {2.4e38F, 1.8e38F, 3e38F, .6F, .8F, .6F},
                                                   {3e-30F, 4e-30F, 5e-30F, 5.F / 3, .6F, .8F}}) {
    float cosine = NAN;
    float sine = NAN;
    check(rocblas_srotg(handle, &a, &b, &cosine, &sine));
    EXPECT_FLOAT_EQ(a, r);
    EXPECT_FLOAT_EQ(b, z);
    EXPECT_FLOAT_EQ(cosine, c);
    EXPECT_FLOAT_EQ(sine, s);
  }
  for (const double scale : {0.0, 1e-300, 1e308}) {
    for (const char* type : {"d", "z"}) {
      const auto source = [&](Slot, int64_t, int64_t, Value random) { return random * scale; };
      expect_right(handle, with(problem("rotg", type), {}), source);
    }
  }
}

TEST(Rotmg, ZeroesTheSecondComponentHoweverItRescales) {
  const Handle handle;
  for (const auto& [d1, d2, x1, y1] : std::initializer_list<std::array<double, 4>>{
           {1e10, 1e9, 2, 1}, {1e-30, 1e40, 3, 1}, {1e30, -1e-20, 1, 5}, {2, 1, 3e200, 1e200}}) {
    double first = d1;
    double second = d2;
    double r = x1;
    std::array<double, 5> param{};
    check(rocblas_drotmg(handle, &first, &second, &r, &y1, param.data()));
    Trial trial(with(problem("rotm", "d"), {{"n", 1}}), [&, x = x1, y = y1](Slot slot, int64_t i, int64_t, Value) {
      return slot == Slot::c ? param.at(i) : slot == Slot::x ? x : y;
    });
    check(trial.run(handle));
    trial.fetch();
    EXPECT_NEAR(trial.at(Slot::x).real() / r, 1, 1e-14);
    EXPECT_NEAR(trial.at(Slot::y).real() / r * std::sqrt(std::abs(second / first)), 0, 1e-14);
    EXPECT_NEAR(((d1 * (x1 / r) * (x1 / r)) + (d2 * (y1 / r) * (y1 / r))) / first, 1, 1e-14);
  }
}

TEST(Rotmg, SpecialWeights) {
  const Handle handle;
  const auto flag = [&](double d1, double d2, double x1 = 1) {
    const double y1 = 1;
    std::array<double, 5> param{};
    check(rocblas_drotmg(handle, &d1, &d2, &x1, &y1, param.data()));
    return param[0];
  };
  EXPECT_EQ(flag(HUGE_VAL, 1), 0);
  EXPECT_EQ(flag(1, 0), -2);
  EXPECT_EQ(flag(-1, 1), -1);
  // Beside such an x1, the products of d2 and y1 underflow.
  EXPECT_EQ(flag(0, 1, 1e300), 1);
  EXPECT_EQ(flag(0, 1e-200, 1e150), -1);  // for rescaling
  EXPECT_EQ(flag(0, -1, 1e200), -1);
}

// Where BLAS moves or multiplies a value, or returns at once, a zero keeps its sign.
TEST(SignedZeros, SurviveWhereNoSumIsMade) {
  const Handle handle;
  for (const auto& [name, output, alpha] : {std::tuple{"copy", Slot::y, 1},
                                            {"swap", Slot::y, 1},
                                            {"scal", Slot::x, 2},
                                            {"axpy", Slot::y, 0},
                                            {"gemv", Slot::y, 0},
                                            {"gbmv", Slot::y, 0},
                                            {"symv", Slot::y, 0},
                                            {"ger", Slot::a, 0},
                                            {"syr2", Slot::a, 0},
                                            {"gemm", Slot::c, 0},
                                            {"symm", Slot::c, 0},
                                            {"syrk", Slot::c, 0},
                                            {"dgmm", Slot::c, 1}}) {
    for (const auto& [device_mode, beta] : {std::pair{false, 1}, {true, 1}, {false, 2}, {true, 2}}) {
      Problem p = typical_problem(problem(name, device_mode ? "s" : "d"));
      p.alpha = alpha;
      p.beta = beta;
      p.device_mode = device_mode;
      Trial trial(p, [&](Slot slot, int64_t, int64_t, Value) { return p.is("dgmm") && slot == Slot::x ? 3.0 : -0.0; });
      expect_right(handle, trial);
      EXPECT_TRUE(std::signbit(trial.at(output).real())) << p.command();
    }
  }
}

TEST(Rotm, IdentityTouchesNothing) {
  const Handle handle;
  const auto source = [](Slot slot, int64_t i, int64_t, Value) { return slot == Slot::c && i == 0 ? -2 : HUGE_VAL; };
  Trial plain(with(problem("rotm", "s"), {{"n", 9}}), source);
  expect_status(handle, plain, {{"x", 0}, {"y", 0}}, rocblas_status_success);
  Problem p = with(problem("rotm_batched", "s"), {{"n", 9}, {"batch_count", 2}});
  p.device_mode = false;
  Trial on_host(p, source);
  expect_status(handle, on_host, {}, rocblas_status_not_implemented);
  p.device_mode = true;
  Trial on_device(p, source);
  expect_status(handle, on_device, {}, rocblas_status_success);
}

TEST(Gemv, LongSumsRepeat) {
  Trial trial(with(problem("gemv", "s"), {{"m", 100000}, {"n", 8}, {"transa", rocblas_operation_transpose}}));
  EXPECT_TRUE(trial.repeats(Handle(), 100));
}

// Shapes that split their sums over blocks, and batches that share blocks, with aligned and unaligned columns.
TEST(Gemv, EveryKindOfPlan) {
  const PlanLog log;
  Random random = seeded("gemv plans");
  const int64_t scale = large_sizes() ? 8 : 1;
  const std::initializer_list<std::array<int64_t, 3>> shapes{{1, 30000, 1}, {12, 4000, 2}, {200, 600, 1}, {5000, 17, 1},
                                                             {20000, 2, 1}, {75, 40, 40},  {7, 7, 500}};
  for (const char* letters : {"hhhhs", "bbsss", "s", "d", "c", "z"}) {
    std::set<std::string> kinds;
    for (auto [m, n, count] : shapes) {
      (count > 2 ? count : m > n ? m : n) *= scale;
      for (const int64_t trans : {rocblas_operation_none, rocblas_operation_conjugate_transpose}) {
        Problem p = problem("gemv_strided_batched", letters);
        p.beta = random.one_in(2) ? 0 : 2;
        const int64_t lda = random.one_in(2) ? (m + 7) / 8 * 8 : m | 1;
        expect_right_within_bounds(
            log.handle, with(p, {{"trans", trans}, {"m", m}, {"n", n}, {"lda", lda}, {"batch_count", count}}));
        const std::string plan = log.last_plan();
        kinds.insert(plan.substr(0, plan.find_first_of("0123456789")));
      }
    }
    EXPECT_EQ(kinds, std::set<std::string>({"matvec", "matvec_in_", "matvec_transposed", "matvec_transposed_in_"}))
        << letters;
  }
}

}  // namespace
}  // namespace rook::client
