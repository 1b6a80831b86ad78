// Scalars in device memory: where they may lie, and what can be known of them.
#include <gtest/gtest.h>

#include <numeric>

#include "common/text.hpp"
#include "test/graph_support.hpp"

namespace rook::client {
namespace {

// The first element of a batch's first member.
const void* first_element(Call call, const Layout& operand) {
  const void* first = call[operand.parameter->name];
  if (operand.by_pointer_array) copy_bytes(static_cast<void*>(&first), first, sizeof first);
  return first;
}

TEST(DeviceScalars, MayLieInTheOutputOfAPointerArray) {
  const Handle handle;
  handle.set_device_mode(true);
  for (const char* name : {"scal", "axpy", "gemv", "symv", "ger", "gemm", "syr2k", "geam", "trmm", "trsm"}) {
    for (const char* scalar : {"alpha", "beta"}) {
      Problem p = problem(concat(name, "_batched"), "d");
      if (!p.function->has(scalar)) continue;
      p.alpha = p.beta = 2;
      p.device_mode = true;
      p = with(p, {{"m", 96}, {"n", p.routine().level == 1 ? 9000 : 96}, {"k", 8}, {"batch_count", 3}});
      const std::vector<Layout> operands = layouts(p);
      const Layout& output = *std::ranges::find_if(operands, [](const Layout& each) { return each.parameter->out; });
      const Slot slot = output.shape.overwrites.value_or(output.slot);
      Trial trial(p,
                  [&](Slot of, int64_t i, int64_t j, Value random) { return of == slot && i + j == 0 ? 2 : random; });
      Call call = trial.call();
      if (p.is("geam")) {  // whose output is not read, and so holds NaN
        constexpr double two = 2;
        copy_bytes(const_cast<void*>(first_element(call, output)), &two, sizeof two);
      }
      call[scalar] = Word::to(first_element(call, output));
      expect_verified(trial, call(handle), concat("With ", scalar, " in the output: "));
    }
  }
}

// Each vector is scaled by the first element of another. The larger batch has more scalars than the scratch holds.
TEST(DeviceScalars, WithABatchStrideMayLieInTheOutput) {
  const Handle handle(1);
  handle.set_device_mode(true);
  for (const auto [n, count] : {std::array{5000, 6}, {2, 20000}}) {
    std::vector<double> x(static_cast<size_t>(n) * count);
    std::iota(x.begin(), x.end(), 2);
    const DeviceMemory memory = upload(x.data(), x.size() * sizeof(double));
    auto* const on_device = reinterpret_cast<double*>(memory.get());
    check(rocblas_set_batch_alpha_stride(handle, -n));
    check(rocblas_dscal_strided_batched(handle, n, on_device + x.size() - n, on_device, 1, n, count));
    std::vector<double> found(x.size());
    copy_bytes(found.data(), on_device, x.size() * sizeof(double));
    for (size_t i = 0; i < x.size(); ++i) ASSERT_EQ(found[i], x[i] * x[(count - 1 - (i / n)) * n]) << i;
  }
}

TEST(DeviceScalars, WithABatchStrideAllMustExcuseANullOperand) {
  const Handle handle;
  check(rocblas_set_batch_alpha_stride(handle, 1));
  handle.set_device_mode(true);
  Problem p = with(typical_problem(problem("gemv_strided_batched", "s")), {{"batch_count", 3}});
  p.alpha = 0;
  p.device_mode = true;
  for (const float last : {0.0F, 1.0F}) {
    Trial trial(p);
    const std::array alphas{0.0F, 0.0F, last};
    const DeviceMemory on_device = upload(alphas.data(), sizeof alphas);
    Call call = trial.call();
    call["alpha"] = Word::to(on_device.get());
    call["a"] = Word{};
    const rocblas_status status = call(handle);
    if (last == 0) {
      expect_verified(trial, status);
    } else {
      EXPECT_EQ(status, rocblas_status_invalid_pointer);
      trial.fetch();
      EXPECT_FALSE(trial.changed(Slot::y));
    }
  }
}

// Their values at a replay are not known, so nothing can excuse the operand.
TEST(DeviceScalars, ExcuseNoNullOperandInACapture) {
  const Handle handle;
  handle.set_device_mode(true);
  for (const std::string_view family : described_families()) {
    Problem p = typical_problem(variants(family).front());
    if (!p.function->has("alpha")) continue;
    p.device_mode = true;
    const Trial trial(p);
    for (const Layout& operand : layouts(p)) {
      if (operand.parameter->follows_pointer_mode() || operand.parameter->kind == Kind::blocks) continue;
      Call call = trial.call();
      call[operand.parameter->name] = Word{};
      rocblas_status status{};
      testing::internal::CaptureStderr();
      const Graph graph = capture(handle.stream(), [&] { status = call(handle); });
      const std::string printed = testing::internal::GetCapturedStderr();
      size_t nodes = 0;
      check(hipGraphGetNodes(graph.get(), nullptr, &nodes));
      EXPECT_EQ(status, rocblas_status_invalid_pointer) << p.function->name << ", " << operand.parameter->name;
      EXPECT_EQ(nodes, 0U);
      if (p.is("gemm")) {
        EXPECT_NE(printed.find("an operand is null"), std::string::npos);
      }
    }
  }
}

// A few columns take trsv's kernel, one column of a product takes gemv's, and many results come in parts.
TEST(DeviceScalars, GiveTheBitsOfHostScalars) {
  const Handle handle;
  Problem trsm = with(problem("trsm", "s"), {{"m", 200}, {"n", 8}});
  expect_same_bits_in_both_modes(handle, trsm);
  trsm.alpha = 0.3;
  expect_same_bits_in_both_modes(handle, with(trsm, {}));
  Problem column = problem("gemm_ex", "c");
  column.out_of_place = true;
  for (const auto& [alpha, beta] : {std::pair<Value, Value>{1, 0}, {0, {0.3, 0.7}}}) {
    column.alpha = alpha;
    column.beta = beta;
    expect_same_bits_in_both_modes(handle, with(column, {{"m", 70}, {"n", 1}, {"k", 300}}));
  }
  if (large_sizes()) {
    Problem dots = with(problem("dot_strided_batched", "z"), {{"n", 100}, {"batch_count", 55300}});
    expect_same_bits_in_both_modes(handle, dots);
  }
}

}  // namespace
}  // namespace rook::client
