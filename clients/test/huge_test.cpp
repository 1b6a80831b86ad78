// Operands of more than 2^32 elements, and single dimensions in the millions. They are made on the device and checked
// on samples. `host` runs the same checks on small sizes.
#include <gtest/gtest.h>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

// Its length divides no power of two, so an offset that wraps finds other values. Sums of them are exact.
constexpr std::array<float, 7> pattern{1, -1, 0, 1, 1, -1, -1};

int64_t size(int64_t on_a_gpu, int64_t on_host) { return large_sizes() ? on_a_gpu : on_host; }

double sum(int64_t first, int64_t end, const auto& term) {
  double total = 0;
  for (int64_t l = first; l < end; ++l) total += term(l);
  return total;
}

// A single-precision call with alpha = 2 and beta = 1, on lower triangles with unit diagonals.
class Huge : public testing::Test {
 protected:
  using Expected = std::function<double(int64_t i, int64_t j)>;

  void SetUp() override {
    if (large_sizes() && free_device_memory() < size_t{36} << 30) GTEST_SKIP() << "It needs 36 GiB of device memory";
  }

  void prepare(std::string_view name, Numbers numbers, double beta = 1) {
    problem_ = problem(name, "s", true);
    problem_.alpha = alpha_ = 2;
    problem_.beta = beta_ = static_cast<float>(beta);
    problem_.uplo = rocblas_fill_lower;
    problem_.diag = rocblas_diagonal_unit;
    problem_ = with(problem_, numbers);
    memory_ = {};
    pointers_ = {.alpha = &alpha_, .beta = &beta_, .result = &result_};
    for (const Layout& operand : layouts(problem_)) {
      layouts_[operand.slot] = operand;
      if (operand.shape.overwrites) pointers_[operand.slot] = pointers_[*operand.shape.overwrites];
      if (operand.on_host || operand.shape.overwrites || (!operand.shape.read && !operand.parameter->out)) continue;
      const auto bytes = std::max(static_cast<size_t>(operand.bytes()), sizeof pattern);
      memory_[operand.slot] = allocate(bytes);
      pointers_[operand.slot] = memory_[operand.slot].get();
      std::array<float, pattern.size()> start{};
      for (size_t at = 0; at < start.size(); ++at) start[at] = value_at(operand.slot, static_cast<int64_t>(at));
      copy_bytes(pointers_[operand.slot], start.data(), sizeof start);
      repeat(memory_[operand.slot].get(), sizeof start, bytes);
    }
  }

  void run() { check(bind(problem_, pointers_)(handle_), problem_.command()); }

  // Samples the corners, and places all over the stored part.
  void expect(Slot output, const Expected& expected) {
    const Layout& layout = layouts_[output];
    Random random = seeded("huge");
    for (int sample = 0; sample < 60; ++sample) {
      const auto pick = [&](int64_t first, int64_t last) {
        return random.pick({first, last, random.between(first, last), random.between(first, last)});
      };
      const int64_t j = pick(0, layout.shape.columns - 1);
      const int64_t i = pick(layout.shape.first_row(j), layout.shape.end_row(j) - 1);
      float found = 0;
      copy_bytes(&found, element_at(output, layout.offset(0, i, j)), sizeof found);
      ASSERT_EQ(found, expected(i, j)) << "element (" << i << ", " << j << ") of " << problem_.command();
    }
  }

  void expect_of(std::string_view name, Numbers numbers, Slot output, const Expected& expected, double beta = 1) {
    prepare(name, numbers, beta);
    run();
    expect(output, expected);
  }

  float* element_at(Slot slot, int64_t offset) { return static_cast<float*>(pointers_[slot]) + offset; }

  // A solve's matrix is all ones, which makes its solution the differences of the right-hand side.
  [[nodiscard]] float value_at(Slot slot, int64_t offset) const {
    const bool solves = problem_.function->family.ends_with("sv") || problem_.is("trsm");
    return solves && slot == Slot::a ? 1 : pattern[(offset + static_cast<int64_t>(slot)) % pattern.size()];
  }

  [[nodiscard]] double input(Slot slot, int64_t i, int64_t j) const {
    const Shape& shape = layouts_[slot].shape;
    if (shape.structure == Structure::symmetric && i < j) std::swap(i, j);
    return shape.unit && i == j ? 1 : value_at(slot, layouts_[slot].offset(0, i, j));
  }
  [[nodiscard]] double a(int64_t i, int64_t j) const { return input(Slot::a, i, j); }
  [[nodiscard]] double b(int64_t i, int64_t j) const { return input(Slot::b, i, j); }
  [[nodiscard]] double c(int64_t i, int64_t j) const { return input(Slot::c, i, j); }
  [[nodiscard]] double x(int64_t i) const { return input(Slot::x, i, 0); }
  [[nodiscard]] double y(int64_t i) const { return input(Slot::y, i, 0); }

  const int64_t length = size((int64_t{1} << 32) + 1000, 100003);
  const int64_t order = size(66001, 201), packed_order = size(93001, 201), millions = size(5000003, 5003);

  Problem problem_;
  int64_t result_ = 0;  // or a float, in its first bytes

 private:
  Handle handle_;
  PerSlot<Layout> layouts_;
  PerSlot<DeviceMemory> memory_;
  PerSlot<void*> pointers_;
  float alpha_ = 0, beta_ = 0;
};

TEST_F(Huge, VectorUpdates) {
  expect_of("scal", {{"n", length}}, Slot::x, [&](int64_t i, int64_t) { return 2 * x(i); });
  expect_of("copy", {{"n", length}, {"incx", -1}}, Slot::y, [&](int64_t i, int64_t) { return x(i); });
  expect_of("swap", {{"n", length}}, Slot::x, [&](int64_t i, int64_t) { return y(i); });
  expect_of("axpy", {{"n", length}}, Slot::y, [&](int64_t i, int64_t) { return (2 * x(i)) + y(i); });
  expect_of("rot", {{"n", length}}, Slot::y, [&](int64_t i, int64_t) { return (2 * y(i)) - x(i); });
}

TEST_F(Huge, Reductions) {
  for (const std::string_view name : {"asum", "nrm2", "dot", "iamax", "iamin"}) {
    prepare(name, {{"n", length}});
    const bool is_least = name == "iamin";
    const std::array<float, 3> end{3, is_least ? 0.0F : -4.0F, is_least ? 1.0F : 0.0F};
    check(hipMemset(element_at(Slot::x, 0), is_least ? 0x3f : 0, length * sizeof(float)));
    copy_bytes(element_at(Slot::x, length - 3), end.data(), sizeof end);
    run();
    if (name.starts_with('i')) {
      EXPECT_EQ(result_, length - 1) << name;
    } else {
      const double expected = name == "asum" ? 7 : name == "nrm2" ? 5 : (3 * y(length - 3)) - (4 * y(length - 2));
      EXPECT_EQ(element('s').load(reinterpret_cast<const std::byte*>(&result_)).real(), expected) << name;
    }
  }
}

TEST_F(Huge, MatrixVectorProducts) {
  const auto product = [&](int64_t i, int64_t) {
    return (2 * sum(0, problem_.n, [&](int64_t l) { return a(i, l) * x(l); })) + y(i);
  };
  expect_of("gemv", {{"m", size(35783, 35)}, {"n", size(65133, 65)}}, Slot::y, product);
  expect_of("gemv", {{"m", order}, {"n", order}}, Slot::y, product);
  expect_of("gemv", {{"m", length / 2}, {"n", 2}}, Slot::y, product);
  expect_of("symv", {{"n", order}}, Slot::y, product);
  expect_of("spmv", {{"n", packed_order}}, Slot::y, product);
  expect_of("gemv", {{"m", order}, {"n", order}, {"transa", rocblas_operation_transpose}}, Slot::y,
            [&](int64_t j, int64_t) { return (2 * sum(0, order, [&](int64_t l) { return a(l, j) * x(l); })) + y(j); });
  const auto triangular = [&](int64_t i, int64_t) { return sum(0, i + 1, [&](int64_t l) { return a(i, l) * x(l); }); };
  expect_of("trmv", {{"n", order}}, Slot::x, triangular);
  expect_of("tpmv", {{"n", packed_order}}, Slot::x, triangular);
}

TEST_F(Huge, Bands) {
  const int64_t n = size(34000001, 1001);
  const auto row = [&](int64_t i, int64_t below, int64_t above) {
    return sum(std::max<int64_t>(0, i - below), std::min(n, i + above + 1), [&](int64_t l) { return a(i, l) * x(l); });
  };
  expect_of("gbmv", {{"m", n}, {"n", n}, {"kl", 64}, {"ku", 64}}, Slot::y,
            [&](int64_t i, int64_t) { return (2 * row(i, 64, 64)) + y(i); });
  expect_of("sbmv", {{"n", n}, {"k", 128}}, Slot::y, [&](int64_t i, int64_t) { return (2 * row(i, 128, 128)) + y(i); });
  expect_of("tbmv", {{"n", n}, {"k", 128}}, Slot::x, [&](int64_t i, int64_t) { return row(i, 128, 0); });
  // An alternating sum of the pattern is zero after two periods.
  expect_of("tbsv", {{"n", millions}, {"k", 1}}, Slot::x, [&](int64_t i, int64_t) {
    return sum(0, (i % 14) + 1, [&](int64_t l) { return l % 2 == 0 ? x(i - l) : -x(i - l); });
  });
}

TEST_F(Huge, RankUpdates) {
  expect_of("ger", {{"m", order}, {"n", order}}, Slot::a,
            [&](int64_t i, int64_t j) { return (2 * x(i) * y(j)) + a(i, j); });
  expect_of("syr", {{"n", order}}, Slot::a, [&](int64_t i, int64_t j) { return (2 * x(i) * x(j)) + a(i, j); });
  expect_of("spr2", {{"n", packed_order}}, Slot::a,
            [&](int64_t i, int64_t j) { return (2 * (x(i) * y(j) + y(i) * x(j))) + a(i, j); });
}

TEST_F(Huge, Solves) {
  const auto differences = [&](int64_t i, int64_t) { return x(i) - (i > 0 ? x(i - 1) : 0); };
  expect_of("trsv", {{"n", order}}, Slot::x, differences);
  expect_of("tpsv", {{"n", packed_order}}, Slot::x, differences);
  for (const auto& [m, n] : {std::pair(order, int64_t{4}), {4, millions}, {20, length / 19}}) {
    expect_of("trsm", {{"m", m}, {"n", n}}, Slot::b,
              [&](int64_t i, int64_t j) { return 2 * (b(i, j) - (i > 0 ? b(i - 1, j) : 0)); });
  }
}

TEST_F(Huge, MatrixProducts) {
  const auto product = [&](int64_t depth) {
    return [&, depth](int64_t i, int64_t j) {
      return (2 * sum(0, depth, [&](int64_t l) { return a(i, l) * b(l, j); })) + c(i, j);
    };
  };
  for (const auto [m, n, k] : {std::array<int64_t, 3>{order, 8, order},
                               {8, order, order},
                               {order, order, 8},
                               {order, order, 130},
                               {millions, 3, 2},
                               {3, millions, 2},
                               {length / 2, 1, 2}}) {
    expect_of("gemm", {{"m", m}, {"n", n}, {"k", k}}, Slot::c, product(k));
  }
  expect_of("symm", {{"m", order}, {"n", 4}}, Slot::c, product(order));
  expect_of("syrk", {{"n", order}, {"k", 8}}, Slot::c, [&](int64_t i, int64_t j) {
    return (2 * sum(0, 8, [&](int64_t l) { return a(i, l) * a(j, l); })) + c(i, j);
  });
  expect_of("trmm", {{"m", order}, {"n", 4}}, Slot::c,
            [&](int64_t i, int64_t j) { return 2 * sum(0, i + 1, [&](int64_t l) { return a(i, l) * b(l, j); }); });
}

TEST_F(Huge, Blends) {
  expect_of(
      "geam", {{"m", order}, {"n", order}, {"transa", rocblas_operation_transpose}}, Slot::c,
      [&](int64_t i, int64_t j) { return 2 * a(j, i); }, 0);
  expect_of("dgmm", {{"m", order}, {"n", order}}, Slot::c, [&](int64_t i, int64_t j) { return x(i) * a(i, j); });
}

}  // namespace
}  // namespace rook::client
