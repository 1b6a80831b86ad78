// What rocblas-bench can do. Each mode prints its results, and returns false if one of them was wrong.
#pragma once

#include <cerrno>
#include <iostream>

#include "bench/cases.hpp"

namespace rook::client {

struct Settings {
  int64_t iterations = 10;
  int64_t cold_iterations = 2;
  int verify = 0;
  int test = 0;
  bool log_function_name = false;
  bool log_datatype = false;
  int64_t flush_batch_count = 1;
  int64_t flush_memory_size = 0;
  size_t workspace = 0;
  std::optional<bool> atomics;
  int math_mode = 0;
  std::string peer;
  bool all_solutions = false;
  double round_ms = 20;
};

// It is no std::exception, so it ends the run instead of failing one problem.
struct OutputFailure {
  int error;  // from errno
};

// All standard output goes through here.
inline void print(std::string_view line) {
  if (!(std::cout << std::string(line) + '\n' << std::flush)) throw OutputFailure{errno};
}

struct Timing {
  bool right;
  double microseconds;  // of one call
};

// One problem, with rocBLAS's CSV output.
Timing time_problem(const Problem& problem, const Settings& settings);

// Each problem of a YAML file in the same way, and a summary weighted by their call counts.
bool replay(const std::string& path, const Settings& settings);

// Cases in turn with the peer, if there is one, and the means of their groups.
bool compare(const std::vector<Case>& cases, const Targets& targets, const Settings& settings);

// The plan of each case, and on request all of a gemm's listed ones. Nothing runs, and no operand takes memory.
bool print_plans(const std::vector<Case>& cases, const Settings& settings);

// The errors of sgemm and cgemm beside those of a sequential FMA sum, and the peer's.
bool print_accuracy(const Settings& settings);

// The time of a first handle and its first sgemm, and the device memory of a handle; also the peer's.
bool print_start_up(const Settings& settings);

}  // namespace rook::client
