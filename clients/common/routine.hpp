// All that the bench and the tests know about a routine, in every form and precision. See docs/bench.md.
#pragma once

#include "common/matrix.hpp"
#include "common/problem.hpp"

namespace rook::client {

// One member of the batch. Band, packed and triangular storage is expanded to whole matrices.
using Operands = PerSlot<Matrix>;

// For one member of the batch, by rocblas-bench's formulas. Zero leaves the column out.
struct Work {
  double flops = 0;
  double elements = 0;
};

struct Routine {
  std::string_view families;  // separated by spaces
  int level = 0;              // 1, 2 or 3: decides the expected argument checks, and the sizes tested

  // The operands whose types --a_type to --d_type and --compute_type give; "-" skips a flag. By default --a_type
  // is the type of the first vector or matrix.
  std::string_view type_flags{};
  std::string_view combinations{};  // for _ex: the legal values of those five flags, as letters

  // The bench's columns in the strided form. The other forms drop what they lack, unless it starts with "+".
  std::string_view columns{};

  Shapes (*shapes)(const Problem&) = nullptr;              // scalars and results need none
  void (*reference)(const Problem&, Operands&) = nullptr;  // updates the outputs
  Work (*work)(const Problem&) = nullptr;

  bool (*accepts)(const Problem&) = nullptr;  // false for random arguments that the routine rightly refuses
  Value (*adjust)(Slot, int64_t row, Value random) = nullptr;  // for inputs that cannot be just any number
};

// A constant of this type, in any file under routines/, makes the routine known.
class Registration {
 public:
  explicit Registration(const Routine& routine) noexcept;
  friend const Routine* find_routine(std::string_view family);

 private:
  Routine routine_;
  const Registration* next_;
};

const Routine* find_routine(std::string_view family);
std::vector<std::string_view> described_families();

// The product of sizes, for formulas.
double as_double(auto number) { return static_cast<double>(number); }
double product(auto... factors) { return (as_double(factors) * ...); }

}  // namespace rook::client
