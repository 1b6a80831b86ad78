// Zeros of both signs, subnormals, values near overflow, infinities and NaN, in every routine.
#include <algorithm>
#include <limits>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Numbers under half of this are subnormal, and its reciprocal is an eighth of the largest number.
double tiny(const Element& type) { return type.smallest / type.roundoff; }

bool is_triangular(const Layout& operand) { return operand.shape.structure == Structure::triangular; }

void when_scaled(const Problem& p, const PerSlot<double>& factors, std::string_view circumstance,
                 const TrialTest& test) {
  Trial trial(p, [&](Slot slot, int64_t, int64_t, Value value) { return factors[slot] * value; });
  test(trial, circumstance);
}

// Triangular matrices stay as they are, so that solves stay well conditioned.
void at_the_extremes(const Problem& p, const std::vector<Layout>& inputs, const Layout& chosen, const TrialTest& test) {
  constexpr PerSlot<double> ones{1, 1, 1, 1, 1, 1, 1, 1, 1};
  PerSlot<double> zeros = ones, subnormal = ones, huge = ones;
  for (const Layout& input : inputs) {
    if (is_triangular(input)) continue;
    zeros[input.slot] = 0;  // which keeps each value's sign
    if (input.slot == chosen.slot || input.parameter->out || input.slot == Slot::c)
      subnormal[input.slot] = tiny(*input.type);
  }
  when_scaled(p, zeros, "On zeros: ", test);
  when_scaled(p, subnormal, "On subnormals: ", test);
  if (is_triangular(chosen)) return;
  // No sum of such terms overflows, whatever its order.
  const double largest_term = 1 / tiny(*chosen.type) / as_double(std::max({p.m, p.n, p.k}));
  const bool is_squared = !chosen.parameter->out && chosen.slot != Slot::c && inputs.size() == 2 &&
                          std::ranges::any_of(inputs, [](const Layout& input) {
                            return input.parameter->out && input.shape.structure != Structure::general;
                          });
  huge[chosen.slot] = is_squared ? std::sqrt(largest_term) : largest_term;
  when_scaled(p, huge, "Near overflow: ", test);
}

void with_one_element(const Problem& p, const Layout& holder, double special, Random& random, const TrialTest& test) {
  const int64_t column = random.between(0, holder.shape.columns - 1);
  const int64_t first = holder.shape.first_row(column), end = holder.shape.end_row(column);
  if (first >= end) return;
  const int64_t row = random.between(first, end - 1);
  if (is_triangular(holder) && row == column) return;  // dividing by an infinity gives a finite result
  Trial trial(p, [&](Slot slot, int64_t i, int64_t j, Value value) {
    return slot == holder.slot && i == row && j == column ? Value(special, value.imag()) : value;
  });
  trial.traces_non_finite = true;
  test(trial, concat("With ", holder.parameter->name, '(', row, ", ", column, ") = ", special, ": "));
}

}  // namespace

void for_each_special_trial(Problem p, Random& random, const TrialTest& test) {
  if (p.types[0]->integer()) return;
  p.alpha = {0.75, -0.5};
  p.beta = {-1.25, 0.5};
  p.fit();
  std::vector<Layout> inputs = layouts(p);
  std::erase_if(inputs,
                [](const Layout& operand) { return !operand.shape.read || operand.parameter->kind < Kind::vector; });
  if (inputs.empty()) return;  // rotg and rotmg have tests of their own
  const Layout& chosen = random.pick(inputs);
  at_the_extremes(p, inputs, chosen, test);
  with_one_element(p, chosen, random.pick({infinity, -infinity}), random, test);
  const bool orders_values = p.is("iamax") || p.is("iamin") || p.is("geam_ex");  // no number can stand for NaN there
  if (!orders_values) with_one_element(p, chosen, std::numeric_limits<double>::quiet_NaN(), random, test);
}

void expect_right_on_special_values(const Handle& handle, const Problem& problem, Random& random) {
  for_each_special_trial(problem, random, [&](Trial& trial, std::string_view circumstance) {
    expect_verified(trial, trial.run(handle), circumstance);
  });
}

void test_special_values(std::string_view family) {
  const Handle handle;
  const std::vector<Problem> all = variants(family);
  Random random = seeded(concat(family, " on special values"));
  for (int64_t done = 0; done < 20 * effort() && !too_many_failures(); ++done) {
    const Problem& variant = random.pick(all);
    // Along a narrow band, the trace of one element fades with each row.
    const int64_t limit = variant.is("tbsv") ? 100 : size_limit(variant.routine(), random);
    expect_right_on_special_values(handle, random_problem(variant, random, limit, false), random);
  }
}

}  // namespace rook::client
