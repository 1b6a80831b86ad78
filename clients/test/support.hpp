// What the tests share. Each failure is reported with the rocblas-bench line that replays it.
#pragma once

#include <initializer_list>
#include <utility>

#include "common/random.hpp"
#include "common/trial.hpp"

namespace rook::client {

void report(const Problem& problem, const std::string& fault);  // fails the current test
bool too_many_failures();                                       // in the current test, for a long loop to stop

// ROOK_TEST_SEED and ROOK_TEST_EFFORT (a factor on the number of random problems) steer the random tests.
Random seeded(std::string_view purpose);
int64_t effort();

using Numbers = std::initializer_list<std::pair<std::string_view, int64_t>>;

// The problem with those arguments, such as {{"m", 3}, {"lda", 5}}, and the least legal values for the other steps.
Problem with(Problem problem, Numbers numbers);

// A variant with random arguments, which the routine accepts. Sizes reach `limit`, and are zero only if `may_be_empty`.
Problem random_problem(const Problem& variant, Random& random, int64_t limit, bool may_be_empty = true);

// A small variant in which every operand is read, and no scalar is special.
Problem typical_problem(const Problem& variant);

// Each of these returns whether all was well. The first two run the problem, and compare with the reference.
bool expect_right(const Handle& handle, Trial& trial);
bool expect_right(const Handle& handle, const Problem& problem, const Source& source = {});
bool expect_verified(Trial& trial, rocblas_status status, std::string_view circumstance = {});

// Calls with some parameters replaced (0 makes a pointer null), and expects that status and no change to any operand.
void expect_status(const Handle& handle, Trial& trial, const std::vector<std::pair<std::string_view, int64_t>>& changes,
                   rocblas_status expected);

// Captures the trial as the first call of a new handle, and replays it twice on another stream.
void expect_capturable(Trial& trial);

// The tests that every family of functions gets.
void test_random_problems(std::string_view family);
void test_unread_operands(std::string_view family);
void test_graphs(std::string_view family);
void test_argument_checks(std::string_view family);

}  // namespace rook::client
