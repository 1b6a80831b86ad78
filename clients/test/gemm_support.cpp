#include "test/gemm_support.hpp"

#include <iomanip>

#include "common/text.hpp"

namespace rook::client {

void for_each_plan(const Handle& handle, Trial& trial, const std::function<void()>& test) {
  handle.set_device_mode(trial.problem.device_mode);
  std::vector<rocblas_int> indices = solutions(handle, trial.call());
  if (indices.empty()) report(trial.problem, "No solution is listed");
  indices.push_back(0);
  for (const rocblas_int index : indices) {
    if (too_many_failures()) return;
    trial.problem.algo = rocblas_gemm_algo_solution_index;
    trial.problem.solution_index = index;
    trial.reset();
    test();
  }
}

void expect_every_plan_right(const Handle& handle, const Problem& problem) {
  Trial trial(problem);
  for_each_plan(handle, trial, [&] { expect_right(handle, trial); });
}

void expect_product(Trial& trial, const std::function<Value(int64_t i, int64_t j)>& expected) {
  const Problem& p = trial.problem;
  const Slot output = p.is("gemm") ? Slot::c : Slot::d;
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  trial.fetch();
  for (int64_t at = 0; at < p.m * p.n * p.batch_count; ++at) {
    const int64_t i = at % p.m;
    const int64_t j = at / p.m % p.n;
    const Value found = trial.at(output, i, j, at / p.m / p.n);
    const Value right = expected(i, j);
    if (same(found.real(), right.real()) && same(found.imag(), right.imag())) continue;
    report(p, concat(std::setprecision(17), "On the test's own data, element (", i, ", ", j, ") is ", found, ", not ",
                     right));
    return;
  }
}

}  // namespace rook::client
