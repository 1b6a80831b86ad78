// rocblas-test: gives every family in the function table the common tests.
#include <gtest/gtest.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "common/text.hpp"
#include "test/support.hpp"
#include "test/time_limit.hpp"

namespace rook::client {

void report(const Problem& problem, const std::string& fault) {
  ADD_FAILURE() << problem.function->name << ": " << fault << "\n  " << problem.command() << " -v 1";
}

bool too_many_failures() {
  return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count() >= 5;
}

namespace {

class FamilyTest : public testing::Test {
 public:
  using Body = void (*)(std::string_view);
  FamilyTest(Body body, std::string_view family) : body_(body), family_(family) {}
  void TestBody() override { body_(family_); }

 private:
  Body body_;
  std::string_view family_;
};

void register_families() {
  const std::initializer_list<std::pair<const char*, FamilyTest::Body>> tests{{"Random", test_random_problems},
                                                                              {"Repeats", test_repeats},
                                                                              {"Unread", test_unread_operands},
                                                                              {"Values", test_special_values},
                                                                              {"Graph", test_graphs},
                                                                              {"Arguments", test_argument_checks},
                                                                              {"SizeQuery", test_size_queries},
                                                                              {"Unmapped", test_unmapped_neighbours},
                                                                              {"FarOffsets", test_far_offsets},
                                                                              {"ManyMembers", test_many_members},
                                                                              {"Failures", test_failures},
                                                                              {"QuickReturn", test_quick_returns},
                                                                              {"PointerModes", test_pointer_modes}};
  for (const auto& test : tests) {
    if (on_gpu() && test.second == test_failures) continue;
    for (const std::string_view family : described_families()) {
      if (test.second == test_quick_returns && !has_quick_return(family)) continue;
      testing::RegisterTest(test.first, std::string(family).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [body = test.second, family] { return new FamilyTest(body, family); });
    }
  }
}

TEST(Table, EveryFunctionIsDescribed) {
  // These take lists, or compute nothing, and have tests of their own.
  const std::set<std::string_view> tested_directly{
      "gemm_ex_get_solutions", "gemm_ex_get_solutions_by_type", "gemm_grouped", "gemm_grouped_ex", "gemm_ex3",
      "gemm_kernel_name"};
  std::set<std::string_view> families;
  for (const Function& function : functions()) families.insert(function.family);
  for (const std::string_view family : families) {
    if (tested_directly.contains(family)) continue;
    std::set<const Function*> covered;
    for (const Problem& variant : variants(family)) {
      covered.insert(variant.function);
      const auto found = find_problem(bench_name(*variant.function), variant.types, variant.function->wide);
      EXPECT_TRUE(found && found->function == variant.function)
          << "No flags of the bench select " << variant.function->name;
    }
    for (const Function& function : functions()) {
      if (function.family != family || covered.contains(&function)) continue;
      ADD_FAILURE() << function.name << " has no description in clients/common/routines";
      break;
    }
  }
}

}  // namespace
}  // namespace rook::client

int main(int argc, char** argv) {
  // Death tests start argv[0] again, and do not search PATH for it.
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  argv[0] = program.data();
  testing::InitGoogleTest(&argc, argv);
  try {
    rook::client::large_sizes();  // so that a bad value gets one message
    const std::chrono::seconds limit(rook::client::seconds_for_each_test());
    testing::UnitTest::GetInstance()->listeners().Append(new rook::client::TimeLimit(limit));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  rook::client::register_families();
  const int status = RUN_ALL_TESTS();
  if (const int64_t count = rook::client::random_problems_run; count > 0)
    std::cout << count << " random problems ran.\n";
  return status;
}
