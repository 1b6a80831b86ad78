// sgemm and cgemm may run on the tensor cores, but on no plan may they be worse than plain single precision.
#include <gtest/gtest.h>

#include <cfloat>

#include "common/accuracy.hpp"
#include "test/environment.hpp"
#include "test/gemm_support.hpp"
#include "test/plan_log.hpp"

namespace rook::client {
namespace {

class GemmAccuracy : public testing::TestWithParam<char> {
 protected:
  // Deep enough that the tensor-core plans are listed.
  static Problem square_b(int64_t m) {
    const char letter = GetParam();
    return with(problem("gemm_ex", {&letter, 1}), {{"m", m}, {"n", 264}, {"k", 264}});
  }

  static Problem small() { return with(square_b(large_sizes() ? 136 : 40), {{"n", large_sizes() ? 136 : 24}}); }

  void expect_on_every_plan(const Problem& p, const Source& source,
                            const std::function<Value(int64_t, int64_t)>& expected) {
    Trial trial(p, source);
    for_each_plan(handle_, trial, [&] {
      check(trial.run(handle_));
      expect_product(trial, expected);
    });
  }

  // For data on which every order of summing gives the same result.
  void expect_as_fma(const Problem& p, const std::function<Value(Slot, int64_t, int64_t)>& entry) {
    const Element& type = element(GetParam());
    const auto table = [&](Slot slot, int64_t rows, int64_t columns) {
      std::vector<std::complex<float>> values(rows * columns);
      for (int64_t at = 0; at < rows * columns; ++at) values[at] = type.rounded(entry(slot, at % rows, at / rows));
      return values;
    };
    const auto all_a = table(Slot::a, p.m, p.k);
    const auto all_b = table(Slot::b, p.k, p.n);
    Matrix sums(p.m, p.n);
    for (int64_t at = 0; at < p.m * p.n; ++at) {
      float real = 0;
      float imaginary = 0;
      for (int64_t l = 0; l < p.k; ++l) {
        const std::complex<float> a = all_a[(at % p.m) + (l * p.m)];
        const std::complex<float> b = all_b[l + (at / p.m * p.k)];
        real = std::fma(-a.imag(), b.imag(), std::fma(a.real(), b.real(), real));
        if (type.complex) imaginary = std::fma(a.imag(), b.real(), std::fma(a.real(), b.imag(), imaginary));
      }
      sums.values[at] = {real, imaginary};
    }
    Trial trial(p, [&](Slot slot, int64_t i, int64_t j, Value) { return entry(slot, i, j); });
    const auto finite = [](Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); };
    for_each_plan(handle_, trial, [&] {
      check(trial.run(handle_));
      // Multiplying a complex infinity by alpha = 1 + 0i may make a NaN, so there any non-finite value will do.
      expect_product(trial, [&](int64_t i, int64_t j) {
        const Value found = trial.at(Slot::d, i, j);
        return type.complex && !finite(sums(i, j)) && !finite(found) ? found : sums(i, j);
      });
    });
  }

  Handle handle_;
};

Value small_integer(Slot slot, int64_t i, int64_t j) {
  Random random((((i << 20) + j) * 16) + static_cast<int>(slot));
  return {as_double(random.between(-3, 3)), as_double(random.between(-3, 3))};
}

TEST_P(GemmAccuracy, NoWorseThanSequentialFma) {
  // CDNA's mainloop is an FMA sum in another order. Its mean error is the same, but its largest is another draw.
  const double slack = is_amd() ? 1.5 : 1.25;
  for (const Data data : all_data) {
    for (const Accuracy::Size size : Accuracy::sizes()) {
      const Accuracy accuracy(GetParam(), data, size);
      Call call = accuracy.call();
      call["algo"] = rocblas_gemm_algo_solution_index;
      // Plans that do not split k are slow on the deepest sum, so they get only the data that is hardest for them.
      const bool every_plan = size.k < 100000 || data == Data::positive || effort() > 1;
      std::vector<rocblas_int> indices = every_plan ? solutions(handle_, call) : std::vector<rocblas_int>{};
      indices.push_back(0);
      for (const rocblas_int index : indices) {
        call["solution_index"] = index;
        check(call(handle_));
        EXPECT_LE(accuracy.take_error(), slack * accuracy.fma_error())
            << name(data) << " data, order " << size.order << ", k " << size.k << ", solution " << index;
      }
    }
  }
}

TEST_P(GemmAccuracy, TimesTheIdentityIsExact) {
  const Problem p = square_b(large_sizes() ? 300 : 24);
  const Element& type = element(GetParam());
  const auto entry = [&](int64_t i, int64_t j) {
    Random random((i << 20) + j);
    const auto part = [&] { return std::ldexp(random.normal(), static_cast<int>(random.between(-30, 30))); };
    return type.rounded({part(), part()});
  };
  const auto source = [&](Slot slot, int64_t i, int64_t j, Value) {
    return slot == Slot::a ? entry(i, j) : Value(i == j ? 1 : 0);
  };
  expect_on_every_plan(p, source, entry);
}

// |A||B| stays just below 2^24, with the bits in A, in B, and in both.
TEST_P(GemmAccuracy, IntegersAreExact) {
  const Problem p = small();
  const int64_t budget = ((1 << 24) - 1) / (GetParam() == 'c' ? 2 : 1);
  for (const int64_t terms : {p.k, int64_t{1}}) {
    for (const int64_t largest_a : {int64_t{1}, static_cast<int64_t>(std::sqrt(budget / terms)), budget / terms}) {
      expect_as_fma(p, [&](Slot slot, int64_t i, int64_t j) {
        if (slot == Slot::a && terms == 1 && j != i * 7 % p.k) return Value();
        Random random((((i << 20) + j) * 16) + static_cast<int>(slot));
        const int64_t largest = slot == Slot::a ? largest_a : budget / terms / largest_a;
        return Value{as_double(random.between(largest / 2, largest)), as_double(random.between(-largest, largest))};
      });
    }
  }
}

TEST_P(GemmAccuracy, InfinitiesAndNansSpreadAsWithFma) {
  const Problem p = small();
  for (const Slot holder : {Slot::a, Slot::b}) {
    expect_as_fma(p, [&](Slot slot, int64_t i, int64_t j) -> Value {
      const auto [outer, inner] = slot == Slot::a ? std::pair(i, j) : std::pair(j, i);
      if (slot == holder && outer == 3 && inner == 100) return INFINITY;
      if (slot == holder && outer == 11 && inner == p.k - 1) return -INFINITY;
      if (slot == holder && outer == 23 && inner == 0) return NAN;
      return small_integer(slot, i, j);
    });
  }
}

TEST_P(GemmAccuracy, SubnormalsAreKept) {
  const Problem p = small();
  // Subnormal inputs with a subnormal and with a normal result, and normal inputs whose low bits or products are
  // subnormal.
  for (const PerSlot<double>& scales : {PerSlot<double>{0x1p-149, 1}, {0x1p100, 0x1p-140}, {0x1p-74, 0x1p-75}}) {
    expect_as_fma(p, [&](Slot slot, int64_t i, int64_t j) { return small_integer(slot, i, j) * scales[slot]; });
  }
  expect_as_fma(p, [&](Slot slot, int64_t i, int64_t j) -> Value {
    return slot == Slot::a ? 0x1.fffffep-120 - product(i + j, 0x1p-143) : (i == j ? 0x1p20 : 0);
  });
}

// Rounding these to a shorter type would overflow.
TEST_P(GemmAccuracy, LargestValuesAreKept) {
  const Problem p = small();
  for (const double factor : {1.0, 0.5, 2.0}) {
    expect_as_fma(p, [&](Slot slot, int64_t i, int64_t j) -> Value {
      return slot == Slot::a ? (i % 2 == 0 ? 1 : -1) * (FLT_MAX - product(i + j, 0x1p104)) : (i == j ? factor : 0);
    });
  }
}

// No split into shorter parts has FMA's rounding: with one product in each sum, FMA rounds it exactly once.
TEST_P(GemmAccuracy, TheEnvironmentForcesFma) {
  const char letter = GetParam();
  const int64_t order = large_sizes() ? 1536 : 256;
  const auto entry = [](int64_t i, int64_t j) {
    return static_cast<double>(static_cast<float>(Random((i << 20) + j).normal()));
  };
  Trial trial(with(problem("gemm", {&letter, 1}), {{"m", order}, {"n", order}, {"k", order}}),
              [&](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::a || i == j ? entry(i, j) : 0; });
  const Variable forced("ROCBLAS_FORCE_FMA", "1");
  const PlanLog log;
  check(trial.run(log.handle));
  log.expect_plan(trial.problem, "gemm_[a-z]+_fma_.*");
  expect_product(trial, [&](int64_t i, int64_t j) { return static_cast<float>(entry(i, j) * entry(j, j)); });
}

INSTANTIATE_TEST_SUITE_P(, GemmAccuracy, testing::Values('s', 'c'),
                         [](const auto& test) { return std::string(1, test.param); });

}  // namespace
}  // namespace rook::client
