// Choosing how to run a product: pure functions of the problem and the chip.
#pragma once

#include "kernels/gemm/method.hpp"

namespace rook {

// All that a choice depends on.
struct Problem : Extents {
  const Chip* chip;
  Size room;  // bytes of workspace
  Type input, output;
  bool a_k_major, b_k_major, a_mappable, b_mappable;
  bool fma_only;
  bool is_fallback = false;        // must run on the staged loop
  const Method* method = nullptr;  // if set, the only one to consider

  static Problem of(const Queue& queue, const Product& product);
  bool operator==(const Problem&) const = default;
};

struct Plan {
  const Method* method;
  int solution;
  Extents panel;  // the problem runs as sub-products of at most this size, whose copies fit the workspace
  int team = 1;
  Size cut_tiles = 0;
  int parts = 1;
  Size a_bytes = 0, b_bytes = 0;  // of the copies
  Size partial_bytes = 0;
  double clocks = 0;  // the estimate

  Schedule schedule() const;
  Size workspace_bytes() const {
    return a_bytes + b_bytes + (partial_bytes > Scratch::partial_bytes ? partial_bytes : 0);
  }
};

// Each method has four solutions: with or without teams, and with or without cutting k.
inline constexpr int solutions_of_method = 4;

// The methods that can run this type on this chip, with their first solution.
struct Candidate {
  const Method* method;
  int first_solution;
};
std::vector<Candidate> candidates(const Chip& chip, Type input, bool fma_only);

// The plans that are worth trying, the most promising first. Never empty.
std::vector<Plan> plans(const Problem& problem);

// In clocks of one multiprocessor (cost.cpp).
double estimate(const Problem& problem, const Plan& plan);

// How many pieces the chip works on at once.
Size slots(const Chip& chip, const Method& method, int team);

}  // namespace rook
