// Choosing how to run a product: pure functions of the problem and the chip.
#pragma once

#include "kernels/gemm/method.hpp"

namespace rook {

// All that a choice depends on.
struct Problem : Outline {
  struct Side {
    bool k_major, mappable, structured, indirect;

    bool operator==(const Side&) const = default;
  };

  const Chip* chip;
  Size room;                   // for copies and partial sums; never less than the scratch has
  Type stored, input, output;  // of the factors in memory, of the factors in the loop, and of d
  Side a, b;
  bool b_is_a;    // so that one copy serves both
  int row_grain;  // up to 8: the columns of d, and of an mn-major a, are whole stacks of this height
  bool fma_only;
  int solution = 0;                // if positive, the only plan to consider
  bool is_fallback = false;        // must run on the staged loop, in one panel
  const Method* method = nullptr;  // for a panel: the only method to consider

  static Problem of(const Queue& queue, const Product& product);
  bool operator==(const Problem&) const = default;
};

struct Plan {
  const Method* method;
  int solution;
  Outline panel;  // the problem runs as sub-products of at most this size, whose copies fit the room
  int team = 1;
  Size cut_tiles = 0;
  int parts = 1;
  Size counters = 0;
  Copy copy = Copy::plain;
  bool copies_a = false, copies_b = false;
  bool maps_arrays = false;
  Size a_bytes = 0, b_bytes = 0;  // of the copies; none for a b that shares a's
  Size map_bytes = 0, partial_bytes = 0;
  double clocks = 0;  // the estimate

  int blocks_in_team() const { return method->loop == Loop::hopper ? team : 1; }
  Size tiles() const;
  bool has_fallback() const { return method->splits || maps_arrays; }
  Size input_bytes() const { return a_bytes + b_bytes + map_bytes; }
  Size bytes() const { return input_bytes() + partial_bytes; }
  Schedule schedule() const;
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

// The first of those, found sooner; or the one with the problem's solution. Throws if that is not among them.
Plan best_plan(const Problem& problem);

// In clocks of one multiprocessor (cost.cpp).
double estimate(const Problem& problem, const Plan& plan);
double least_estimate(const Problem& problem, const Method& method);  // quickly, for any plan of the method

inline constexpr double least_cost_of_cut = 2400;

// How many pieces the chip works on at once.
Size slots(const Chip& chip, const Method& method, int team);

}  // namespace rook
