// Speed cases, from a file or at random, and their groups' targets. docs/bench.md gives the formats.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/problem.hpp"

namespace rook::client {

struct Case {
  std::string group;
  std::string label;
  Problem problem;
};

using Targets = std::map<std::string, double>;

// No groups means all. With a seed, every case is moved to a neighbour of its kind.
std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& groups,
                             std::optional<uint64_t> seed);

// Random problems of all routines, in one group. They take up to a gigabyte and some milliseconds on a GPU.
std::vector<Case> draw_cases(int64_t count, uint64_t seed);

// From targets.tsv beside the cases, if there is one.
Targets read_targets(const std::string& cases_path);

// The gemm_ex that does what a gemm or gemm_ex does, set to heed its solution index.
Problem with_solution_index(Problem problem);

}  // namespace rook::client
