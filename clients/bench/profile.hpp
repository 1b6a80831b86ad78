// YAML lists of problems, as the profile log writes them. docs/bench.md gives the format.
#pragma once

#include "bench/modes.hpp"

namespace rook::client {

struct Profiled {
  int line;
  Problem problem;
  Settings settings;
  int64_t call_count = 1;
};

// Throws at the first fault, with its line.
std::vector<Profiled> read_profile(const std::string& path, const Settings& defaults);

}  // namespace rook::client
