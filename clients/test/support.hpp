// What the tests share. Each failure is reported with the rocblas-bench line that replays it.
#pragma once

#include <atomic>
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

// ROOK_TEST_SIZES is `small` or `large`. A GPU gets large ones unless it says otherwise, and `host` small ones.
bool large_sizes();

int64_t seconds_for_each_test();  // ROOK_TEST_TIMEOUT

int64_t repeats();  // how many runs must give the same bits

void on_threads(int count, const std::function<void(int)>& body);  // passes on their exceptions

using Numbers = std::initializer_list<std::pair<std::string_view, int64_t>>;

// The problem with those arguments, such as {{"m", 3}, {"lda", 5}}, and the least legal values for the other steps.
Problem with(Problem problem, Numbers numbers);

std::vector<Problem> one_of_each_type(std::string_view family);  // its plain 32-bit variants

// One that keeps single precision off the tensor cores.
Handle fma_handle(size_t workspace_bytes = 0);

// A variant with random arguments, which the routine accepts. Sizes reach `limit`, and are zero only if `may_be_empty`.
Problem random_problem(const Problem& variant, Random& random, int64_t limit, bool may_be_empty = true);

// A limit for random_problem(): now and then one that takes several blocks along each dimension.
int64_t size_limit(const Routine& routine, Random& random);

// A small variant in which every operand is read, and no scalar is special.
Problem typical_problem(const Problem& variant);

DeviceMemory null_pointers(int64_t count);  // a pointer array for a batch that must not be read

// Each of these returns whether all was well. The first two run the problem, and compare with the reference.
bool expect_right(const Handle& handle, Trial& trial);
bool expect_right(const Handle& handle, const Problem& problem, const Source& source = {});
bool expect_verified(Trial& trial, rocblas_status status, std::string_view circumstance = {});

// Calls with some parameters replaced (0 makes a pointer null), and expects that status and no change to any operand.
void expect_status(const Handle& handle, Trial& trial, const std::vector<std::pair<std::string_view, int64_t>>& changes,
                   rocblas_status expected);

// Runs the problem in both pointer modes, and compares every element of its outputs.
void expect_same_bits_in_both_modes(const Handle& handle, Problem problem);

// Runs the trial on copies of its operands, which have just the memory that they need. On `host`, the page after each
// copy's end is unmapped or, if not `at_end`, the one before its start.
void expect_right_beside_holes(const Handle& handle, Trial& trial, bool at_end);

// Runs the problem between guards, which show stray writes, and then beside holes, which show stray reads.
void expect_right_within_bounds(const Handle& handle, const Problem& problem);

inline bool is_amd() { return device_name().find("(gfx") != std::string::npos; }

// Beside holes, with steps and strides that take offsets past 2^32. On `host` the gaps are unmapped. A GPU has the
// memory to spread one operand, which it takes from the arena.
void expect_right_far_apart(const Handle& handle, Trial& trial, Random& random, Arena& arena);

// Gives the problem zeros, subnormals and values near overflow, then one infinity, then one NaN.
using TrialTest = std::function<void(Trial& trial, std::string_view circumstance)>;
void for_each_special_trial(Problem problem, Random& random, const TrialTest& test);
void expect_right_on_special_values(const Handle& handle, const Problem& problem, Random& random);

// Makes each allocation and launch of a new handle's first call fail in turn. For `host` only.
void expect_survives_failures(Trial& trial);

// The tests that every family of functions gets.
void test_random_problems(std::string_view family);
void test_repeats(std::string_view family);
void test_pointer_modes(std::string_view family);
void test_unread_operands(std::string_view family);
void test_quick_returns(std::string_view family);  // if has_quick_return()
void test_special_values(std::string_view family);
void test_graphs(std::string_view family);
void test_argument_checks(std::string_view family);
void test_size_queries(std::string_view family);
void test_unmapped_neighbours(std::string_view family);
void test_far_offsets(std::string_view family);
void test_many_members(std::string_view family);
void test_failures(std::string_view family);

bool has_quick_return(std::string_view family);

inline std::atomic<int64_t> random_problems_run = 0;

}  // namespace rook::client
