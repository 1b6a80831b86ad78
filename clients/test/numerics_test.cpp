// ROCBLAS_CHECK_NUMERICS.
#include <gtest/gtest.h>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/graph_support.hpp"

namespace rook::client {
namespace {

constexpr rocblas_status success = rocblas_status_success, failure = rocblas_status_check_numerics_fail;

// What the call prints.
std::string checked(const char* mode, Trial& trial, rocblas_status expected) {
  const Variable variable("ROCBLAS_CHECK_NUMERICS", mode);
  const Handle handle;
  trial.reset();
  testing::internal::CaptureStderr();
  const rocblas_status status = trial.run(handle);
  std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(status, expected) << mode << ": " << trial.problem.command();
  trial.fetch();
  return printed;
}

TEST(Numerics, PrintsALineForEachOperand) {
  const std::initializer_list<std::pair<const char*, const char*>> lines{
      {"axpy", "IIO"}, {"dot", "IIOO"}, {"iamax", "I"}, {"rotg", "IO"}, {"gemv", "IIIO"}, {"gemm", "IIIO"}};
  for (const auto& [family, expected] : lines) {
    Trial trial(typical_problem(problem(family, "s")));
    const std::string printed = checked("1", trial, success);
    std::string initials;
    for (const std::string_view line : split(printed, "\n")) initials += split(line, " \t").at(4).front();
    EXPECT_EQ(initials, expected) << printed;
  }
}

// The gaps between elements hold NaN.
TEST(Numerics, LooksOnlyAtElements) {
  Random random = seeded("numerics");
  for (const char* family : {"copy", "rot_ex", "nrm2", "rotm", "rotg", "rotmg"}) {
    for (const Problem& variant : variants(family)) {
      if (variant.function->wide) continue;
      Trial trial(random_problem(variant, random, 600));
      EXPECT_EQ(checked("14", trial, success), "");
    }
  }
}

TEST(Numerics, FindsEachKindInEachType) {
  for (const char* letters : {"hhhhs", "bbbbs", "s", "d", "c", "z"}) {
    Problem p = with(problem("gemv_batched", letters), {{"m", 70}, {"n", 9}, {"incx", -2}, {"batch_count", 3}});
    p.beta = 1;
    const double tiny = p.types[0]->smallest;
    const std::initializer_list<std::pair<double, const char*>> kinds{
        {NAN, "has_NaN 1 has_zero 0 has_Inf 0 has_denorm 0"},
        {-HUGE_VAL, "has_NaN 0 has_zero 0 has_Inf 1 has_denorm 0"},
        {tiny, "has_NaN 0 has_zero 0 has_Inf 0 has_denorm 1"}};
    for (const auto& [number, flags] : kinds) {
      const Value special = p.complex() ? Value(1, number) : number;
      Trial trial(p, [&](Slot slot, int64_t i, int64_t j, Value) {
        return slot == Slot::a && i == 69 && j == 8 ? special : 1;
      });
      EXPECT_EQ(checked("6", trial, failure),
                concat("Function name:\t", p.function->name, " :- Input :\t ", flags, '\n'));
      EXPECT_FALSE(trial.changed(Slot::y));
      EXPECT_EQ(checked("12", trial, number == tiny ? success : failure), "");
    }
  }
}

TEST(Numerics, ChecksOutputs) {
  Problem p = with(problem("scal", "s"), {{"n", 2}});
  p.alpha = 0x1p100;
  Trial trial(p, [](Slot, int64_t i, int64_t, Value) { return i == 0 ? 0 : 0x1p100; });
  EXPECT_EQ(checked("2", trial, success),
            "Function name:\trocblas_sscal :- Output :\t has_NaN 0 has_zero 1 has_Inf 1 has_denorm 0\n");
  checked("4", trial, failure);
}

TEST(Numerics, PassesOverNullMembersAndCallsThatComputeNothing) {
  const Variable variable("ROCBLAS_CHECK_NUMERICS", "4");
  const Handle handle;
  Problem p = typical_problem(problem("gemv_batched", "s"));
  p.alpha = 0;
  Trial gemv(p);
  const DeviceMemory array = null_pointers(p.batch_count);
  Call call = gemv.call();
  call["a"] = call["x"] = Word::to(array.get());
  expect_verified(gemv, call(handle));

  Trial gemm(typical_problem(problem("gemm_ex", "s")));  // whose D is NaN
  expect_status(handle, gemm, {{"flags", rocblas_gemm_flags_check_solution_index}}, success);
  EXPECT_FALSE(solutions(handle, gemm.call()).empty());
}

TEST(Numerics, LeavesACaptureAlone) {
  const Variable variable("ROCBLAS_CHECK_NUMERICS", "4");
  Trial trial(typical_problem(problem("axpy", "s")));
  expect_capturable(trial);
}

}  // namespace
}  // namespace rook::client
