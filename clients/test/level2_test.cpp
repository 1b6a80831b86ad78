// What the common tests of level 2 do not reach: large matrices, no workspace, special values and hard systems.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "common/text.hpp"
#include "test/plan_log.hpp"

namespace rook::client {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Calls `test` with the problem for each triangle and, where there is one, each transposition.
void for_each_orientation(Problem p, const auto& test) {
  for (const char* uplo : {"L", "U"}) {
    for (const char* trans : {"N", "C"}) {
      p.set_letter("uplo", uplo);
      p.set_letter("transa", trans);
      if (p.function->has("transa") || !p.transposed()) test(with(p, {}));
    }
  }
}

Trial finished(const Handle& handle, const Problem& p, const Source& source) {
  Trial trial(p, source);
  check(trial.run(handle));
  trial.fetch();
  return trial;
}

// Small integers, whose sums are exact in any order. No reference then needs a whole matrix.
double small_integer(Slot slot, int64_t i, int64_t j) {
  return as_double((((i * 7) + (j * 13) + (i / 11) + (static_cast<int>(slot) * 3)) % 5) - 2);
}

// op(A) times a vector, for a real triangle or symmetric matrix of which element(i, j) gives the stored half.
std::vector<double> multiplied(const Problem& p, const auto& element, const auto& vector) {
  const Shape shape = p.routine().shapes(p).a;
  const bool symmetric = shape.structure == Structure::symmetric;
  std::vector<double> sums(p.n);
  for (int64_t j = 0; j < p.n; ++j) {
    for (int64_t i = shape.first_row(j); i < shape.end_row(j); ++i) {
      if (symmetric || !p.transposed()) sums[i] += element(i, j) * vector(j);
      if (symmetric ? i != j : p.transposed()) sums[j] += element(i, j) * vector(i);
    }
  }
  return sums;
}

void expect_exact_product(const Handle& handle, const Problem& p) {
  const Trial trial =
      finished(handle, p, [](Slot slot, int64_t i, int64_t j, Value) { return small_integer(slot, i, j); });
  const auto sums = multiplied(
      p, [](int64_t i, int64_t j) { return small_integer(Slot::a, i, j); },
      [](int64_t i) { return small_integer(Slot::x, i, 0); });
  const Slot output = p.function->has("y") ? Slot::y : Slot::x;
  for (int64_t member = 0; member < p.batch_count; ++member) {
    for (int64_t i = 0; i < p.n; ++i) {
      const Value right = (p.alpha * sums[i]) + (p.beta * small_integer(output, i, 0));
      if (trial.at(output, i, 0, member) != right)
        return report(p, concat("element ", i, " of member ", member, " is wrong"));
    }
  }
}

TEST(Gbmv, AnInfiniteAlphaMissesWhatTheBandPassesBy) {
  const Handle handle;
  for (const bool transposed : {false, true}) {
    Problem p = problem("gbmv", "d");
    p.set_letter("transa", transposed ? "T" : "N");
    p.alpha = infinity;
    p.beta = 2;
    p = with(p, {{"m", transposed ? 5 : 20}, {"n", transposed ? 20 : 5}, {"kl", 2}, {"ku", 2}});
    const Trial trial = finished(handle, p, [](Slot, int64_t, int64_t, Value) { return 1.0; });
    for (int64_t i = 0; i < 20; ++i) EXPECT_EQ(trial.at(Slot::y, i, 0, 0), i < 7 ? infinity : 2) << i;
  }
}

// One block overwrites x, a strip at a time.
TEST(Tbmv, NarrowBandsOfAFewStrips) {
  const Handle handle;
  for (const char* type : {"s", "d", "c", "z"}) {
    for (const int64_t n : {257, 700, 1500}) {
      for_each_orientation(with(problem("tbmv_strided_batched", type), {{"n", n}, {"k", 5}, {"batch_count", 2}}),
                           [&](const Problem& p) { expect_right_within_bounds(handle, p); });
    }
  }
}

TEST(Level2, LargeMatrices) {
  const Handle handle;
  Random random = seeded("large level 2");
  for (const char* family :
       {"symv", "hemv", "sbmv", "hpmv", "trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv", "her2", "spr"}) {
    const std::vector<Problem> all = variants(family);
    for (int64_t done = 0; done < effort() * (large_sizes() ? 1 : 4) && !too_many_failures(); ++done) {
      const int64_t n = large_sizes() ? random.between(2000, 2100) : random.between(385, 700);
      const Problem p = random_problem(random.pick(all), random, 16, false);
      const int64_t batch_count = std::min<int64_t>(p.batch_count, large_sizes() ? 1 : 2);
      expect_right_within_bounds(handle,
                                 with(p, {{"n", n}, {"k", random.between(200, n)}, {"batch_count", batch_count}}));
    }
  }
}

TEST(Level2, LargeMatricesOfSpecialValues) {
  const Handle handle;
  Random random = seeded("large special level 2");
  for (const char* family : {"gemv", "hemv", "spmv", "trmv", "tbmv", "trsv"}) {
    for (const Problem& variant : one_of_each_type(family)) {
      const int64_t n = large_sizes() ? 1100 : 400;
      const Problem p = random_problem(variant, random, 16, false);
      expect_right_on_special_values(handle, with(p, {{"m", n}, {"n", n}}), random);
    }
  }
}

// Each of these wants more than a handle's scratch memory: for one member, or for the batch.
TEST(Level2, ProductsNeedNoWorkspace) {
  const Handle roomy, cramped(1);
  const auto test = [&](const char* name, const char* type, Numbers numbers) {
    Problem p = with(problem(name, type), numbers);
    if (p.function->has("beta")) p.beta = 3;
    for_each_orientation(p, [&](const Problem& oriented) { expect_exact_product(cramped, oriented); });
    expect_exact_product(roomy, p);
  };
  test("tbmv", "z", {{"n", 120001}, {"k", 2}, {"incx", -1}});
  test("tbmv_batched", "z", {{"n", 40000}, {"k", 1}, {"batch_count", 3}});
  test("tbmv", "d", {{"n", 46001}, {"k", 255}, {"incx", -2}});
  test("sbmv", "d", {{"n", 46001}, {"k", 255}, {"incy", -2}});
}

TEST(Level2, PackedProductsNeedNoWorkspace) {
  const Handle cramped(1);
  for_each_orientation(with(problem("spmv", "d"), {{"n", 5400}}),
                       [&](const Problem& p) { expect_exact_product(cramped, p); });
}

TEST(Level2, SolvesNeedNoWorkspaceAtAnyOrder) {
  const Handle handle;
  check(rocblas_start_device_memory_size_query(handle));
  const Problem tbsv = with(problem("tbsv", "s", true), {{"n", int64_t{1} << 40}, {"k", 40}});
  EXPECT_EQ(bind(tbsv, {})(handle), rocblas_status_size_unchanged);
}

TEST(Level2, BatchesOfSolves) {
  const PlanLog log;
  for (const char* type : {"s", "z"}) {
    for (const auto& [n, k, count, plan] : {std::tuple{70, 9, 400, "solve_in_wave"},
                                            {130, 40, 5, "solve_in_relayed_steps"},
                                            {130, 70, 60, "solve_in_steps"}}) {
      const Problem p = with(problem("tbsv_strided_batched", type), {{"n", n}, {"k", k}, {"batch_count", count}});
      expect_right(log.handle, p);
      log.expect_plan(p, plan);
    }
  }
}

// Each kernel that divides, on real, imaginary and general divisors.
TEST(Solves, ExactComplexQuotientsAreExact) {
  const Handle handle;
  for (const char* type : {"c", "z"}) {
    for (const Value divisor :
         {Value(49), Value(0, -49), Value(3, 4), Value(-7, 49), Value(0x5p-70, 0x3p-70), Value(0x7p100, -0x3p100)}) {
      const auto quotient = [](int64_t i) { return Value(as_double(i % 5), as_double((i % 3) - 1)); };
      for (const auto& [name, order, count] :
           {std::tuple{"trsv", 1, 1}, {"trsv", 70, 1}, {"trsm", 70, 33}, {"trsm", 3, large_sizes() ? 60000 : 1001}}) {
        const bool is_trsv = std::string_view(name) == "trsv";
        const Slot slot = is_trsv ? Slot::x : Slot::b;
        const Problem p = with(problem(name, type), {{"m", order}, {"n", is_trsv ? order : count}});
        const Trial trial = finished(handle, p, [&](Slot of, int64_t i, int64_t j, Value) {
          return of == slot ? divisor * quotient(i + 1) : i == j ? divisor : 0;
        });
        for (int64_t i = 0; i < order; ++i) ASSERT_EQ(trial.at(slot, i), quotient(i + 1)) << divisor << p.command();
      }
    }
  }
}

// The condition number grows exponentially with n, so one inexact quotient would ruin the solution.
TEST(Level2, SolvesAreExactWhereSubstitutionIs) {
  const Handle handle;
  const auto element = [](int64_t i, int64_t j) {
    return i == j ? as_double(3 + (2 * (i % 30))) : 25 * small_integer(Slot::a, i, j);
  };
  const auto solution = [](int64_t i) { return as_double((i % 19) - 9); };
  for (const char* name : {"trsv", "tpsv", "tbsv"}) {
    for (const char* type : {"s", "d"}) {
      for (const int64_t n : {31, 333}) {
        for_each_orientation(with(problem(name, type), {{"n", n}, {"k", 70}}), [&](const Problem& p) {
          const auto right_side = multiplied(p, element, solution);
          const Trial trial = finished(handle, p, [&](Slot slot, int64_t i, int64_t j, Value) {
            return slot == Slot::a ? element(i, j) : right_side[i];
          });
          for (int64_t i = 0; i < n; ++i) ASSERT_EQ(trial.at(Slot::x, i), solution(i)) << p.command();
        });
      }
    }
  }
}

// Their reciprocals overflow, or are subnormal.
TEST(Level2, SolvesTakeExtremeDiagonals) {
  const Handle handle;
  for (const char* type : {"s", "c"}) {
    for (const int64_t n : {5, 70}) {
      for (const double size : {0x1p-140, 0x1p127}) {
        const Value diagonal(size, *type == 'c' ? size : 0);
        const Trial trial =
            finished(handle, with(problem("trsv", type), {{"n", n}}), [&](Slot slot, int64_t i, int64_t j, Value) {
              return slot == Slot::x ? 1.5 * diagonal : i == j ? diagonal : 0;
            });
        for (int64_t i = 0; i < n; ++i) ASSERT_EQ(trial.at(Slot::x, i), 1.5) << trial.problem.command();
      }
    }
  }
}

// The scale that such a diagonal element needs would take the rest of its row out of range.
TEST(Level2, SolvesTakeLargeElementsBesideATinyDiagonal) {
  const Handle handle;
  for (const char* name : {"trsv", "tpsv", "tbsv"}) {
    for (const auto [n, k] : {std::array{5, 1}, {70, 1}, {70, 69}}) {
      for (const char* type : {"s", "c"}) {
        const Problem p = with(problem(name, type), {{"n", n}, {"k", k}, {"uplo", rocblas_fill_lower}});
        const Trial trial = finished(handle, p, [](Slot slot, int64_t i, int64_t j, Value) {
          if (slot == Slot::x) return i == 0 ? 0 : i == 1 ? 0x1p-140 : 1;
          return i == 1 ? (j == 0 ? 0x1p120 : 0x1p-140) : i == j ? 1 : 0;
        });
        for (int64_t i = 0; i < n; ++i) ASSERT_EQ(trial.at(Slot::x, i), i == 0 ? 0.0 : 1.0) << p.command();
      }
    }
  }
}

// With a matrix of ones, or of minus ones beside the diagonal for a solve, the Inf must reach only what depends on it.
TEST(Level2, InfinitySpreadsOnlyThroughStoredElements) {
  const Handle handle;
  for (const std::string_view name : {"trmv", "tpmv", "tbmv", "sbmv", "trsv", "tbsv"}) {
    const bool solves = name.ends_with("sv");
    for (const auto& [n, k] :
         {std::pair<int64_t, int64_t>{20, 0}, {20, 3}, {200, 0}, {200, 1}, {large_sizes() ? 6000 : 600, 260}}) {
      if (solves && k > 3) continue;  // the finite part would overflow
      for_each_orientation(with(problem(name, "d"), {{"n", n}, {"k", k}}), [&](const Problem& p) {
        const int64_t spot = p.n / 2;
        const Trial trial = finished(handle, p, [&](Slot slot, int64_t i, int64_t j, Value) {
          return slot == Slot::a ? (solves && i != j ? -1 : 1) : i == spot ? infinity : 1;
        });
        const int64_t reach = !p.function->has("k") || (solves && p.k > 0) ? p.n : p.k;
        const bool symmetric = p.function->has("y"), downwards = (p.uplo == rocblas_fill_lower) != p.transposed();
        for (int64_t i = 0; i < p.n; ++i) {
          const bool reached = std::abs(i - spot) <= reach && (symmetric || (downwards ? i >= spot : i <= spot));
          const double found = trial.at(symmetric ? Slot::y : Slot::x, i).real();
          ASSERT_TRUE(reached ? found == infinity : std::isfinite(found))
              << p.command() << ": element " << i << " is " << found;
        }
      });
    }
  }
}

TEST(Level2, EachMemberHasItsOwnScalars) {
  const Handle handle;
  handle.set_device_mode(true);
  check(rocblas_set_batch_alpha_stride(handle, 1));
  check(rocblas_set_batch_beta_stride(handle, 1));
  const std::array<float, 3> scalars{2, 0, 5};
  const DeviceMemory on_device = upload(scalars.data(), sizeof scalars);
  for (const char* name : {"symv_batched", "spmv_strided_batched", "ger_batched", "syr_batched"}) {
    for (const int64_t n : {5, large_sizes() ? 1200 : 300}) {
      Trial trial(with(typical_problem(problem(name, "s")), {{"n", n}, {"batch_count", 3}}), [](auto...) { return 1; });
      Call call = trial.call();
      const bool product = call.function->has("beta");
      call["alpha"] = Word::to(on_device.get());
      if (product) call["beta"] = call["alpha"];
      check(call(handle));
      trial.fetch();
      for (int64_t member = 0; member < 3; ++member) {
        const double scalar = scalars.at(member);
        const Value found = product ? trial.at(Slot::y, 2, 0, member) : trial.at(Slot::a, 2, 2, member);
        EXPECT_EQ(found, product ? scalar * static_cast<double>(n + 1) : scalar + 1) << name;
      }
    }
  }
}

TEST(Level2, HermitianUpdatesMakeTheDiagonalReal) {
  const Handle handle;
  for (const char* name : {"her", "hpr", "her2", "hpr2"}) {
    const Trial trial = finished(handle, with(problem(name, "c"), {{"n", 37}}), {});
    for (int64_t i = 0; i < 37; ++i) ASSERT_EQ(trial.at(Slot::a, i, i).imag(), 0) << name;
  }
}

}  // namespace
}  // namespace rook::client
