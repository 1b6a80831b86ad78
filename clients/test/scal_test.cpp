#include <gtest/gtest.h>

#include <cstring>
#include <limits>

#include "test/support.hpp"

namespace rook::client {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

Trial scaled(double alpha, bool device_mode, const std::vector<double>& x) {
  Problem p = with(problem("scal", "d"), {{"n", std::ssize(x)}});
  p.alpha = alpha;
  p.device_mode = device_mode;
  Trial trial(p, [&](Slot, int64_t i, int64_t, Value) { return x[i]; });
  check(trial.run(Handle()));
  trial.fetch();
  return trial;
}

TEST(Scal, ZeroIsATrueFactor) {
  for (const bool device_mode : {false, true}) {
    const Trial trial = scaled(0, device_mode, {nan, infinity, -1});
    EXPECT_TRUE(std::isnan(trial.at(Slot::x, 0).real()));
    EXPECT_TRUE(std::isnan(trial.at(Slot::x, 1).real()));
    EXPECT_TRUE(trial.at(Slot::x, 2) == 0.0 && std::signbit(trial.at(Slot::x, 2).real()));
  }
}

TEST(Scal, OneTouchesNothing) {
  for (const bool device_mode : {false, true}) {
    EXPECT_FALSE(scaled(1, device_mode, {std::numeric_limits<double>::signaling_NaN(), 2}).changed(Slot::x));
  }
}

TEST(Scal, OnlyTheExFormExcusesANullVector) {
  const Handle handle;
  const auto by_one = [](std::string_view name) {
    Problem p = problem(name, "s");
    p.alpha = 1;
    return Trial(with(p, {{"n", 4}}));
  };
  Trial typed = by_one("scal");
  Trial extended = by_one("scal_ex");
  expect_status(handle, typed, {{"x", 0}}, rocblas_status_invalid_pointer);
  expect_status(handle, extended, {{"x", 0}}, rocblas_status_success);
  expect_status(handle, typed, {{"x", 0}, {"incx", 0}}, rocblas_status_success);
}

TEST(Scal, DeviceScalarReachesPast2To28Elements) {
  if (!large_sizes()) GTEST_SKIP() << "It takes gigabytes";
  constexpr int64_t n = 276824063;
  std::vector<float> x(n, 2);
  const float alpha = 0.125;
  const DeviceMemory device_x = upload(x.data(), n * sizeof(float));
  const DeviceMemory device_alpha = upload(&alpha, sizeof alpha);
  const Problem p = with(problem("scal", "s", true), {{"n", n}});
  const Handle handle;
  handle.set_device_mode(true);
  check(bind(p, {.x = device_x.get(), .alpha = device_alpha.get()})(handle));
  copy_bytes(x.data(), device_x.get(), n * sizeof(float));
  const std::vector<float> quarters(1 << 20, 0.25);
  for (size_t at = 0; at < x.size(); at += quarters.size()) {
    ASSERT_EQ(std::memcmp(&x[at], quarters.data(), std::min(quarters.size(), x.size() - at) * sizeof(float)), 0) << at;
  }
}

}  // namespace
}  // namespace rook::client
