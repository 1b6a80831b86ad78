// What the common tests of level 3 do not reach: recursions, little workspace, hard systems and special arguments.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/graph_support.hpp"
#include "test/plan_log.hpp"

namespace rook::client {
namespace {

bool is_left(const Problem& p) { return p.side == rocblas_side_left; }

// Calls `test` for each side, triangle and transposition, with a triangle of that order and `count` vectors.
void for_each_form(Problem p, int64_t order, int64_t count, const auto& test) {
  for (int form = 0; form < 8 && !too_many_failures(); ++form) {
    p.set_letter("side", (form & 1) != 0 ? "R" : "L");
    p.set_letter("uplo", (form & 2) != 0 ? "U" : "L");
    p.set_letter("transa", (form & 4) != 0 ? "C" : "N");
    test(with(p, {{"m", is_left(p) ? order : count}, {"n", is_left(p) ? count : order}}));
  }
}

// The order of a triangle and a count of vectors: for narrow tiles, for sums in several parts, and for wide tiles.
std::vector<std::array<int64_t, 2>> thin_shapes() {
  if (large_sizes()) return {{701, 7}, {701, 30}, {131, 1001}};
  return {{131, 7}, {131, 30}, {43, 101}};
}

void expect_everywhere(const Handle& handle, const Problem& p, const Source& source, Slot output,
                       const std::function<bool(int64_t i, int64_t j, Value found)>& is_right) {
  Trial trial(p, source);
  ASSERT_EQ(trial.run(handle), rocblas_status_success);
  trial.fetch();
  for (int64_t at = 0; at < p.m * p.n * p.batch_count; ++at) {
    const int64_t i = at % p.m;
    const int64_t j = at / p.m % p.n;
    const Value found = trial.at(output, i, j, at / p.m / p.n);
    if (!is_right(i, j, found)) return report(p, concat("On the test's own data, (", i, ", ", j, ") is ", found));
  }
}

TEST(Level3, LargeMatricesWithAnyWorkspace) {
  const std::array handles{Handle(), Handle(1), Handle(1 << 19)};
  Random random = seeded("large level 3");
  const auto size = [&] { return large_sizes() ? random.between(500, 900) : random.between(130, 270); };
  for (const char* family : {"symm", "hemm", "syrk", "her2k", "gemmt", "syrk_ex", "trmm", "trsm", "trtri", "geam"}) {
    const std::vector<Problem> all = variants(family);
    for (int64_t done = 0; done < effort() * std::ssize(handles) && !too_many_failures(); ++done) {
      Problem p = random_problem(random.pick(all), random, 16, false);
      p.batch_count = std::min<int64_t>(p.batch_count, large_sizes() ? 1 : 2);
      expect_right_within_bounds(handles[done % handles.size()],
                                 with(p, {{"m", size()}, {"n", size()}, {"k", size()}}));
    }
  }
}

// Large products copy a triangle, with its zeros, and large solves are cut in two.
TEST(Level3, LargeMatricesOfSpecialValues) {
  const Handle handle;
  Random random = seeded("large special level 3");
  const int64_t order = large_sizes() ? 650 : 90;
  for (const char* family : {"symm", "herk", "syr2k", "trmm", "trsm", "geam"}) {
    for (const Problem& variant : one_of_each_type(family)) {
      const Problem p = random_problem(variant, random, 16, false);
      expect_right_on_special_values(handle, with(p, {{"m", order}, {"n", order + 50}, {"k", order}}), random);
    }
  }
}

// A long product is cut into slices, which a pointer array of one member must not be taken to list.
TEST(Level3, OneThinMemberOfAPointerArray) {
  const Handle handle;
  expect_right(handle, with(problem("symm_batched", "d"), {{"m", 8}, {"n", 5000}}));
  expect_right(handle, with(problem("gemm_batched", "s"), {{"m", 5000}, {"n", 8}, {"k", 8}}));
}

// Thin products read the triangle where it lies, on either side of the diagonal. Thin solves take trsv's kernel.
TEST(Level3, ThinProblemsWithATriangle) {
  const Handle handle;
  for (const char* family : {"symm", "hemm", "trmm", "trsm"}) {
    for (Problem p : one_of_each_type(family)) {
      p.alpha = {-2, 1};
      p.out_of_place = p.is("trmm");
      for (const auto [order, count] : thin_shapes())
        for_each_form(p, order, count, [&](const Problem& form) { expect_right_within_bounds(handle, form); });
    }
  }
}

// The last panel is a single tile, beside zeros that are never copied. NVIDIA's matrix instructions would read so thin
// a product's triangle where it lies.
TEST(Trmm, TrianglesCopiedInPanels) {
  const Variable forced("ROCBLAS_FORCE_FMA", "1");
  const PlanLog log(1000);
  for (const char* type : {"s", "c"}) {
    Problem p = problem("trmm", type);
    p.out_of_place = true;
    for_each_form(p, 1030, 20, [&](const Problem& form) {
      expect_right_within_bounds(log.handle, form);
      log.expect_plan(form, copying_plan);  // and the triangle's copy is larger than all the memory that there is
    });
  }
}

TEST(Trsm, DeviceAlphaOfZeroReadsNoTriangle) {
  const Handle handle;
  Problem p =
      with(problem("trsm_batched", "s"), {{"m", large_sizes() ? 4096 : 1100}, {"n", large_sizes() ? 1024 : 128}});
  p.alpha = 0;
  p.device_mode = true;
  Trial trial(p);
  const void* const nowhere = nullptr;
  const DeviceMemory members = upload(static_cast<const void*>(&nowhere), sizeof nowhere);
  Call call = trial.call();
  call["a"] = Word::to(members.get());
  handle.set_device_mode(true);
  expect_verified(trial, call(handle));
}

TEST(Level3, SizeQueryRefusesUnknownTypes) {
  const Handle handle;
  check(rocblas_start_device_memory_size_query(handle));
  EXPECT_EQ(
      rocblas_syrk_ex(handle, rocblas_fill_lower, rocblas_operation_none, 8, 8, nullptr, nullptr, rocblas_datatype_u8_r,
                      8, nullptr, nullptr, rocblas_datatype_f32_r, 8, rocblas_datatype_f32_r),
      rocblas_status_not_implemented);
}

TEST(Level3, TransposesThatWouldBreakTheSymmetryAreRefused) {
  const Handle handle;
  for (const std::string_view family : {"syrk", "syr2k", "syrkx", "herk", "her2k", "herkx", "geam_ex"}) {
    Trial trial(typical_problem(variants(family).back()));
    const auto refused = family.starts_with("he") ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
    expect_status(handle, trial, {{"transa", refused}}, rocblas_status_invalid_value);
  }
}

TEST(Level3, WhatAbi5RemovedComputesNothing) {
  const Handle handle;
  int count = 0;
  for (const Function& function : functions()) {
    const bool is_ex3 = function.family == "gemm_ex3";
    if (!is_ex3 && function.family != "gemm_kernel_name") continue;
    const Call call{&function, std::vector<Word>(function.parameters.size())};
    EXPECT_EQ(call(handle), is_ex3 ? rocblas_status_arch_mismatch : rocblas_status_not_implemented);
    EXPECT_EQ(call(nullptr), is_ex3 ? rocblas_status_invalid_handle : rocblas_status_not_implemented);
    ++count;
  }
  EXPECT_EQ(count, 6);
}

TEST(Level3, GemmHeedsTheHandlesEventsAndFitnessQuery) {
  const Handle handle;
  const Event start = make_event();
  const Event stop = make_event();
  Trial trial(typical_problem(problem("gemm", "s")));
  check(rocblas_set_start_stop_events(handle, start.get(), stop.get()));
  expect_right(handle, trial);
  float milliseconds = -1;
  check(hipEventElapsedTime(&milliseconds, start.get(), stop.get()));
  EXPECT_GE(milliseconds, 0);

  double fitness = 0;
  check(rocblas_set_solution_fitness_query(handle, &fitness));
  EXPECT_EQ(fitness, std::numeric_limits<double>::lowest());
  trial.reset();
  expect_status(handle, trial, {}, rocblas_status_success);
  EXPECT_GT(fitness, std::numeric_limits<double>::lowest());
}

// The trial's diagonal has NaN for imaginary parts.
TEST(Herk, AQuickReturnLeavesTheDiagonal) {
  const Handle handle;
  for (const char* family : {"herk", "her2k"}) {
    for (const bool device_mode : {false, true}) {
      Problem p = with(problem(family, "c"), {{"n", 20}, {"k", 9}});
      p.alpha = 0;
      p.beta = 1;
      p.device_mode = device_mode;
      Trial trial(p);
      check(trial.run(handle));
      trial.fetch();
      EXPECT_TRUE(std::isnan(trial.at(Slot::c, 3, 3).imag())) << p.command();
    }
  }
}

TEST(Trmm, InPlaceNeedsNoWorkspace) {
  const Handle cramped(1);
  Problem p = problem("trmm_strided_batched", "z");
  p.alpha = {2, -1};
  p.batch_count = 2;
  for_each_form(p, 75, 10, [&](const Problem& form) { expect_right(cramped, form); });
}

TEST(Trmm, InPlaceNeedsOneLeadingDimension) {
  Trial trial(with(problem("trmm", "s"), {{"m", 4}, {"n", 3}, {"ldb", 5}}));
  expect_status(Handle(), trial, {{"ldc", 4}}, rocblas_status_invalid_value);
}

TEST(Trmm, TwoArraysMayHoldTheSamePointers) {
  const Handle handle;
  Trial trial(with(problem("trmm_batched", "d"), {{"m", 150}, {"n", 70}, {"batch_count", 2}}));
  Call call = trial.call();
  const DeviceMemory copy = upload(call["b"], 2 * sizeof(void*));
  call["c"] = Word::to(copy.get());
  expect_verified(trial, call(handle));
}

// The zeros of a triangle are no numbers, so they make no NaN with an infinity.
void expect_infinity_contained(const Handle& handle, const Problem& variant, int64_t order, int64_t count) {
  for_each_form(variant, order, count, [&](const Problem& p) {
    const bool forwards = (p.uplo == rocblas_fill_lower) == (is_left(p) != p.transposed());
    const int64_t middle = (is_left(p) ? p.m : p.n) / 2;
    const auto distance = [&](int64_t i, int64_t j) {
      return (is_left(p) ? j : i) != 1 ? -1 : ((is_left(p) ? i : j) - middle) * (forwards ? 1 : -1);
    };
    const auto source = [&](Slot slot, int64_t i, int64_t j, Value random) {
      return slot == Slot::b && distance(i, j) == 0 ? std::numeric_limits<double>::infinity() : random;
    };
    expect_everywhere(handle, p, source, p.is("trmm") ? Slot::c : Slot::b, [&](int64_t i, int64_t j, Value found) {
      return std::isfinite(found.real()) == (distance(i, j) < 0);
    });
  });
}

TEST(Triangular, AnInfinityReachesOnlyWhatDependsOnIt) {
  for (const Handle& handle : {Handle(), fma_handle()}) {
    for (const char* family : {"trmm", "trsm"}) {
      for (const Problem& variant : one_of_each_type(family)) {
        for (const int64_t order : {11, 150}) expect_infinity_contained(handle, variant, order, 40);
        for (const auto [order, count] : thin_shapes()) expect_infinity_contained(handle, variant, order, count);
      }
    }
  }
}

// Such a product multiplies by a copy of the triangle, zeros included, and then sums its NaNs again.
TEST(Trmm, AnInfinityInALargeProduct) {
  const PlanLog log;
  for (const Problem& variant : one_of_each_type("trmm")) {
    expect_infinity_contained(log.handle, variant, large_sizes() ? 1500 : 256, large_sizes() ? 1100 : 384);
    // At the small size, NVIDIA's chips read the other types' triangles in place.
    if (large_sizes() || variant.types == types("z")) log.expect_plan(variant, copying_plan);
  }
}

// Every vector has a NaN, each at another place: at the ends, near them, and all along the diagonal. Only the results
// that depend on it are NaN, and all others are exact.
TEST(Trmm, ANanInEveryVector) {
  const Handle handle, plain = fma_handle();
  for (const auto [order, count] : {std::array{150, 70}, {large_sizes() ? 1100 : 400, large_sizes() ? 900 : 9}}) {
    for (const Problem& variant : one_of_each_type("trmm")) {
      for_each_form(variant, order, count, [&](const Problem& p) {
        const bool forwards = (p.uplo == rocblas_fill_lower) == (is_left(p) != p.transposed());
        const int64_t length = is_left(p) ? p.m : p.n;
        const auto entry = [&](int64_t i, int64_t j) { return is_left(p) ? i : j; };
        const auto place = [&](int64_t i, int64_t j) { return ((entry(j, i) * 149) + length - 1) % length; };
        const auto source = [&](Slot slot, int64_t i, int64_t j, Value) {
          return slot == Slot::b && entry(i, j) == place(i, j) ? NAN : 1;
        };
        expect_everywhere(p.complex() ? plain : handle, p, source, Slot::c, [&](int64_t i, int64_t j, Value found) {
          const bool is_reached = forwards ? entry(i, j) >= place(i, j) : entry(i, j) <= place(i, j);
          return is_reached ? std::isnan(found.real())
                            : found == as_double(forwards ? entry(i, j) + 1 : length - entry(i, j));
        });
      });
    }
  }
}

// There is work enough here for the solve to be cut in two.
TEST(Trsm, RecursionScalesOnce) {
  const PlanLog log;
  const Handle& handle = log.handle;
  Problem p = problem("trsm", "c");
  p.alpha = {-2, 1};
  p.device_mode = true;
  const int64_t order = large_sizes() ? 800 : 260;
  const int64_t count = large_sizes() ? 4800 : 400;
  for_each_form(p, order, count, [&](const Problem& form) {
    expect_right(handle, form);
    log.expect_plan(form, "solve_in_halves");
  });
  Trial captured(with(p, {{"m", order}, {"n", count}}));
  expect_capturable(captured);
  p.alpha = 0;
  expect_right(handle, with(p, {{"m", order}, {"n", count}}));
}

// Within a window of `span` rows, the elements are all near -g beside a diagonal near 1. The inverse then grows like
// (1 + g)^span, which is made 1 / eps. The solution is of ordinary size, which is when inverting a block does harm.
void expect_small_residual(const Handle& handle, const Problem& p, int64_t span) {
  const Element& type = *p.types[0];
  const int64_t order = is_left(p) ? p.m : p.n;
  const int64_t first = span < 16 ? 17 : 0;
  const double growth = std::pow(type.roundoff, -1 / as_double(span)) - 1;
  Random random = seeded("hard triangle");
  const auto near = [&](double size) { return type.rounded(size * Value(0.9 + (0.2 * random.uniform()), 0.01)); };
  Matrix a(order, order);
  for (int64_t j = 0; j < order; ++j) {
    for (int64_t i = j; i < order; ++i) {
      const bool in_window = j >= first && i < first + span;
      const Value value = near(i == j ? 1 : in_window ? -growth : 0.1 / as_double(order));
      p.uplo == rocblas_fill_lower ? a.set(i, j, value) : a.set(j, i, value);
    }
  }
  Matrix x(p.m, p.n);
  for (int64_t at = 0; at < p.m * p.n; ++at) x.set(at, 0, near(random.normal()));
  const auto applied = [&] { return is_left(p) ? op(p.trans_a, a) * x : x * op(p.trans_a, a); };
  const Matrix b = applied();

  Trial trial(p, [&](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::a ? a(i, j) : b(i, j); });
  check(trial.run(handle));
  trial.fetch();
  for (int64_t at = 0; at < p.m * p.n; ++at) x.set(at, 0, trial.at(Slot::b, at % p.m, at / p.m));
  const Matrix found = applied();
  for (int64_t at = 0; at < p.m * p.n; ++at) {
    const double residual = magnitude(found(at) - type.rounded(b(at)));
    if (residual <= found.error_bound(at, 0, 2 * type.roundoff)) continue;
    return report(p, concat("With a window of ", span, ", the residual at element ", at, " is ", residual));
  }
}

TEST(Trsm, ResidualsStaySmallUpToAConditionOfOneOverEps) {
  const Handle handle;
  for (const char* type : {"s", "d", "c", "z"}) {
    for (const int64_t span : {12, 60, 150}) {
      for (const int64_t count : {5, 33})
        for_each_form(problem("trsm", type), 150, count,
                      [&](const Problem& p) { expect_small_residual(handle, p, span); });
    }
    const int64_t order = large_sizes() ? 800 : 520;
    expect_small_residual(handle, with(problem("trsm", type), {{"m", order}, {"n", large_sizes() ? 4100 : 200}}),
                          order);
  }
}

TEST(Trsm, ExactQuotientsAreExactAtAnyScale) {
  const Handle handle;
  for (const double divisor : {49.0, 0x3p-140, 0x3p124}) {
    for (const auto [order, count] : {std::array{7, 3}, {7, large_sizes() ? 22001 : 1001}, {70, 3}, {130, 3}}) {
      expect_everywhere(
          handle, with(problem("trsm", "s"), {{"m", order}, {"n", count}}),
          [&](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::b ? 3 * divisor
                                                               : i == j        ? divisor
                                                                               : 0; },
          Slot::b, [](int64_t, int64_t, Value found) { return found == 3.0; });
    }
  }
}

// Only so many get a thread each.
TEST(Trsm, SmallTrianglesWithVeryManyVectors) {
  const Handle handle;
  for (const char* type : {"s", "d", "c", "z"}) {
    for (const int64_t order : {7, 16})
      for_each_form(problem("trsm", type), order, large_sizes() ? 22001 : 1001,
                    [&](const Problem& p) { expect_right_within_bounds(handle, p); });
  }
}

TEST(Trsm, ABatchOfSingleColumns) {
  const auto given = [](int64_t i) { return Value(as_double(i), 1); };
  expect_everywhere(
      Handle(), with(problem("trsm_batched", "z"), {{"m", 140}, {"n", 1}, {"batch_count", 384}}),
      [&](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::b ? given(i)
                                                           : i == j        ? 1
                                                                           : 0; }, Slot::b,
      [&](int64_t i, int64_t, Value found) { return found == given(i); });
}

TEST(Trsm, ABatchLargerThanTheUsersWorkspace) {
  const int64_t order = large_sizes() ? 425 : 75;
  expect_everywhere(
      Handle(large_sizes() ? 32 << 20 : 1 << 19),
      with(problem("trsm_batched", "d"), {{"m", order}, {"n", order}, {"batch_count", 20}}),
      [](Slot slot, int64_t i, int64_t j, Value) { return slot == Slot::b ? 1
                                                          : i == j        ? 2
                                                                          : 0; }, Slot::b,
      [](int64_t, int64_t, Value found) { return found == 0.5; });
}

TEST(Geam, InPlace) {
  const Handle handle;
  for (const char* trans : {"N", "T"}) {
    Problem p = with(problem("geam", "d"), {{"m", 70}, {"n", 70}});
    p.set_letter("transb", trans);
    p.beta = 2;
    Trial trial(p, [](Slot, int64_t i, int64_t j, Value) { return as_double(i + (100 * j)); });
    Call call = trial.call();
    call["c"] = call["a"];
    check(call(handle));
    trial.fetch();
    EXPECT_EQ(trial.at(Slot::a, 69, 1), p.trans_b == rocblas_operation_none ? 507.0 : 169.0 + (2 * 6901));
    call["transa"] = rocblas_operation_transpose;
    EXPECT_EQ(call(handle), rocblas_status_invalid_size);
    call["transa"] = rocblas_operation_none;
    call["lda"] = 71;
    call["n"] = 0;
    EXPECT_EQ(call(handle), rocblas_status_invalid_size);
  }
}

TEST(Geam, TallWideAndManyMatrices) {
  const Handle handle;
  Problem p = problem("geam_strided_batched", "s");
  p.beta = 2;
  for (const char* trans : {"N", "T"}) {
    p.set_letter("transa", trans);
    for (const auto [m, n, count] : {std::array{4500, 19, 2}, {3, 5000, 2}, {5000, 1, 3}, {3, 3, 700}}) {
      expect_right(handle, with(p, {{"m", m}, {"n", n}, {"batch_count", count}}));
    }
  }
}

TEST(GeamEx, PlusMin) {
  const Handle handle;
  Random random = seeded("plus_min");
  for (const Problem& variant : variants("geam_ex")) {
    for (int64_t done = 0; done < 20 * effort() && !too_many_failures(); ++done) {
      expect_right(handle, with(random_problem(variant, random, 90), {{"geam_ex_op", 1}}));
    }
  }
  Trial trial(typical_problem(problem("geam_ex", "s")));
  expect_status(handle, trial, {{"geam_ex_op", 2}}, rocblas_status_invalid_value);
}

TEST(Dgmm, AnIncrementOfZeroRepeatsOneFactor) {
  for (const auto side : {rocblas_side_left, rocblas_side_right}) {
    expect_everywhere(
        Handle(), with(problem("dgmm", "c"), {{"side", side}, {"m", 9}, {"n", 11}, {"incx", 0}}),
        [](Slot slot, int64_t i, int64_t, Value) { return slot == Slot::x ? 3 : as_double(i); }, Slot::c,
        [](int64_t i, int64_t, Value found) { return found == product(3, i); });
  }
}

TEST(Dgmm, MoreMembersThanAGridHasRows) {
  expect_everywhere(
      Handle(),
      with(problem("dgmm_batched", "s"), {{"side", rocblas_side_right}, {"m", 2}, {"n", 2}, {"batch_count", 65539}}),
      [](Slot slot, int64_t i, int64_t, Value) { return slot == Slot::x ? as_double(i + 2) : 1; }, Slot::c,
      [](int64_t, int64_t j, Value found) { return found == as_double(j + 2); });
}

}  // namespace
}  // namespace rook::client
