// The planner, on the real sizes of chips.
#include "kernels/gemm/plan/planner.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <set>

namespace rook {
namespace {

constexpr Type all_types[] = {types::f16, types::bf16, types::i8, types::f32, types::f64, types::c32, types::c64};

Chip chip_of(const Family& family, int multiprocessors) {
  return {.family = &family,
          .target = &target_of(family),
          .multiprocessors = multiprocessors,
          .has_clusters = family.has_wgmma};
}

Problem problem_of(const Chip& chip, Type type, Extents size, bool a_is_k_major = false, Size room = 512 << 20) {
  const auto factor = [&](Size rows, bool k_major) {
    const Size step = k_major ? size.k : rows;
    return Factor{operand(nullptr, type, step, rows * size.k, false), k_major};
  };
  const Operand d = operand(nullptr, type == types::i8 ? types::i32 : type, size.m, size.m * size.n, false);
  return Problem::of(chip, room, false,
                     {size, {.type = type}, factor(size.m, a_is_k_major), factor(size.n, true), {}, d, d});
}

void for_random_problems(const std::function<void(const Problem&)>& test) {
  std::mt19937 random(1);
  const auto up_to = [&](double bits) {
    return static_cast<Size>(std::exp2(std::uniform_real_distribution(0.0, bits)(random)));
  };
  for (const Family& family : families) {
    const Chip large = chip_of(family, family.chiplet_size > 0 ? 8 * family.chiplet_size : 132);
    const Chip apu = chip_of(family, 6);
    for (int count = 0; count < 200 && !testing::Test::HasFailure(); ++count) {
      const Chip& chip = count % 11 == 10 ? apu : large;
      const Size multiple = count % 2 == 0 ? 16 : 1;
      const Extents size{round_up(up_to(14), multiple), up_to(14), round_up(up_to(15), multiple),
                         count % 5 == 0 ? up_to(10) : 1};
      SCOPED_TRACE(testing::Message() << family.name << ", problem " << count);
      test(problem_of(chip, all_types[count % 7], size, count % 3 == 0, up_to(29)));
    }
  }
}

// Users store indices, so a line of kernels.txt may go, but never change.
TEST(Kernels, KeepTheirIndicesAndNames) {
  std::ifstream file(ROOK_TEST_FOLDER "/kernels.txt");
  const std::string recorded(std::istreambuf_iterator<char>(file), {});
  std::string found;
  std::set<std::string> names;
  std::set<int> indices;
  for (const auto& kernel : all_kernels()) {
    found += std::to_string(kernel->index) + ' ' + kernel->name + '\n';
    EXPECT_TRUE(names.insert(kernel->name).second && indices.insert(kernel->index).second) << kernel->name;
  }
  if (found != recorded) std::ofstream("kernels.txt") << found;
  EXPECT_TRUE(found == recorded) << "Compare library/test/kernels.txt with the one in the build's library folder";
}

TEST(Planner, TheBestPlanIsAsGoodAsAnyListedOne) {
  for_random_problems([](const Problem& problem) {
    const std::vector<Plan> listed = plans(problem);
    EXPECT_LE(best_plan(problem).clocks, listed.front().clocks);
    for (const Plan& plan : listed) {
      EXPECT_LE(least_estimate(problem, *plan.kernel), plan.clocks) << plan.kernel->name;
      EXPECT_LE(plan.bytes(), problem.room) << plan.kernel->name;
    }
  });
}

TEST(Planner, AListedSolutionGivesTheListedPlan) {
  for_random_problems([](Problem problem) {
    const std::vector<int> all = all_solutions(*problem.chip, problem.input, false);
    for (const Plan& listed : plans(problem)) {
      problem.solution = listed.solution;
      EXPECT_EQ(estimate(problem, best_plan(problem)), listed.clocks) << listed.solution;
      EXPECT_EQ(std::ranges::count(all, listed.solution), 1) << listed.solution;
    }
  });
}

TEST(Planner, WhetherASolutionIsValidDoesNotDependOnTheCosts) {
  const auto is_valid = [](const Problem& problem) {
    return guarded([&] { return best_plan(problem), rocblas_status_success; }) == rocblas_status_success;
  };
  int count = 0;
  for_random_problems([&](Problem problem) {
    if (++count % 10 != 0) return;
    Target refitted = *problem.chip->target;
    refitted.tuning.staged.launch = refitted.tuning.fixup_latency = refitted.tuning.pack_launch = 1e9;
    refitted.tuning.direct.load_bytes = 1e-3;
    Chip other = *problem.chip;
    other.target = &refitted;
    for (const int solution : all_solutions(other, problem.input, false)) {
      problem.solution = solution;
      Problem same = problem;
      same.chip = &other;
      EXPECT_EQ(is_valid(problem), is_valid(same)) << solution;
    }
  });
}

TEST(Planner, ALargeProductGetsATiledKernelOnEveryFamily) {
  for (const Family& family : families) {
    for (const Chip& chip : {chip_of(family, 6), chip_of(family, 96)}) {
      for (const Type type : all_types) {
        const KernelConfig& kernel = *best_plan(problem_of(chip, type, {4096, 4096, 4096, 1})).kernel;
        EXPECT_GE(kernel.tile.m * kernel.tile.n, family.loads_unaligned ? 32 * 32 : 128)
            << family.name << " takes " << kernel.name;
      }
    }
  }
}

}  // namespace
}  // namespace rook
