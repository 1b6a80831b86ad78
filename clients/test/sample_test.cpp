// A sample of small problems that launches every kernel. It is what a slow device, or a slow checker, should run first.
#include <gtest/gtest.h>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/gemm_support.hpp"
#include "test/plan_log.hpp"

#ifdef ROOK_TEST_ON_HOST
#include <cxxabi.h>

#include <minihip/kernel.hpp>
#endif

namespace rook::client {
namespace {

int multiprocessors() {
  int count = 0;
  check(hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, 0));
  return count;
}

// Each plain function once for each of its types, and batched ones only for types that no plain one has.
void run_every_type(std::string_view family) {
  const Handle handle;
  std::vector<Types> seen;
  for (const Problem& variant : variants(family)) {
    if (variant.function->wide || std::ranges::count(seen, variant.types) > 0) continue;
    seen.push_back(variant.types);
    Problem p = with(typical_problem(variant), {{"m", 21}, {"n", 19}, {"k", 11}});
    p.device_mode = true;
    expect_right(handle, p);
    if (p.is("gemv") || p.is("geam")) expect_right(handle, with(p, {{"transa", rocblas_operation_transpose}}));
    if (p.is("geam_ex")) expect_right(handle, with(p, {{"geam_ex_op", 1}}));
  }
}

// Edges on all sides, and enough of k for every loop to go round and for a sum to be split.
void run_every_plan(std::string_view letters) {
  const Handle handle;
  Problem p = problem("gemm_ex", letters);
  p.alpha = 2;
  p.beta = -1;
  expect_every_plan_right(handle, with(p, {{"m", 41}, {"n", 19}, {"k", 272}}));
  // Aligned factors with adjacent rows, which some kernels transpose as they read them.
  expect_every_plan_right(handle, with(p, {{"m", 32}, {"n", 16}, {"k", 48}, {"transb", rocblas_operation_transpose}}));
  p.function = problem("gemm_batched_ex", letters).function;
  p.device_mode = true;
  p = with(p, {{"m", 16}, {"n", 8}, {"k", 144}, {"batch_count", 2}, {"transa", rocblas_operation_transpose}});
  expect_every_plan_right(handle, p);
  // Rows so far apart that AMD's mainloops need a copy of them.
  if (letters.size() > 1)
    expect_every_plan_right(handle,
                            with(p, {{"m", 1}, {"batch_count", 1}, {"lda", 1 << (letters[0] == 'i' ? 25 : 24)}}));
}

// The kernels of levels 1 to 3 in which blocks meet, or that only larger problems get.
void run_larger(std::string_view letter) {
  const Handle handle, plain = fma_handle();
  const bool is_complex = problem("gemm", letter).complex();
  const auto run = [&](const Handle& on, std::string_view name, Numbers numbers, bool out_of_place = false) {
    Problem p = problem(name, letter);
    p.out_of_place = out_of_place;
    expect_right(on, with(p, numbers));
  };
  const int64_t processors = multiprocessors();
  for (const char* name : {"dot", "nrm2", "iamax"}) run(handle, name, {{"n", 22000}});
  run(handle, "gemv", {{"m", 8}, {"n", 9000}});
  run(handle, "trmv_strided_batched", {{"n", 260}, {"batch_count", (processors + 47) / 48}});
  run(handle, "tbmv", {{"n", 300}, {"k", 3}});
  run(handle, "trsv", {{"n", 200}});
  for (const Handle* on : {&handle, &plain}) run(*on, "trsm", {{"m", 100}, {"n", 33}});
  run(handle, "trsm", {{"m", 17}, {"n", 64 * processors}});
  run(handle, "trsm", {{"m", 3}, {"n", 200 * processors}});
  run(handle, is_complex ? "hemm" : "symm", {{"m", 2}, {"n", 2}});
  run(plain, "symm", {{"m", 1}, {"n", 1}});
  for (const auto [m, n] : {std::array{70, 7}, {43, 101}}) run(handle, "trmm", {{"m", m}, {"n", n}}, true);

  // The NaNs that a copied triangle's zeros make are summed again.
  const PlanLog log;
  Random random = seeded(letter);
  for (int64_t order = 48; order < 2000 && !log.ran(copying_plan); order *= 2) {
    expect_right_on_special_values(log.handle, with(problem("trmm", letter), {{"m", order}, {"n", order}}), random);
  }
}

void run_scans() {
  const Variable numerics("ROCBLAS_CHECK_NUMERICS", "4");
  expect_right(Handle(), typical_problem(problem("axpy", "s")));
}

struct Part {
  std::string name;
  std::function<void()> run;

  friend void PrintTo(const Part& part, std::ostream* out) { *out << part.name; }  // NOLINT: gtest's name
};

std::vector<Part> parts() {
  std::vector<Part> all{{"scans", run_scans}};
  for (const std::string_view family : described_families())
    all.push_back({std::string(family), [=] { run_every_type(family); }});
  for (const std::string_view letters : {"s", "d", "c", "z", "hhhhs", "bbbbs", "iiIII"})
    all.push_back({concat("plans_", letters), [=] { run_every_plan(letters); }});
  for (const std::string_view letter : {"s", "d", "c", "z"})
    all.push_back({concat("larger_", letter), [=] { run_larger(letter); }});
  return all;
}

class Sample : public testing::TestWithParam<Part> {};

TEST_P(Sample, IsRight) { GetParam().run(); }

INSTANTIATE_TEST_SUITE_P(, Sample, testing::ValuesIn(parts()), [](const auto& test) { return test.param.name; });

#ifdef ROOK_TEST_ON_HOST
// Earlier tests' launches count too, so ctest runs this in a process of its own.
TEST(SampleCoverage, EveryKernelOfTheChipIsLaunched) {
  for (const Part& part : parts()) part.run();
  for (const auto* kernel = minihip::KnownKernel::first(); kernel != nullptr; kernel = kernel->next) {
    const Owner<char*, std::free> name(abi::__cxa_demangle(kernel->name, nullptr, nullptr, nullptr));
    EXPECT_TRUE(kernel->was_launched || !kernel->suits_device()) << name.get();
  }
}
#endif

}  // namespace
}  // namespace rook::client
