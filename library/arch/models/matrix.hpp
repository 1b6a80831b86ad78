// How `host` runs a matrix instruction: the lanes meet, and one of them computes for all.
//
// A model states the hardware's register layout by itself, apart from the wrapper that uses the instruction, so a
// wrapper with a wrong layout fails the tests. It is a struct with
//   Element, Sum, lanes, m, n, k, a_count, b_count, d_count    types, the shape, and the elements in a lane
//   is_fma_chain                                               optional: each product is added with one rounding
//   a_at(lane, i), b_at(lane, i), d_at(lane, i)                the place of a lane's element i, in A, B^T and D
#pragma once

#include <cstring>

#include "arch/numbers.hpp"
#include "arch/wave.hpp"

namespace rook::model {

struct Place {
  int row, column;
};

// NVIDIA's tensor cores cut off the bits of a float sum that do not fit, instead of rounding.
inline float toward_zero(double exact) {
  const auto nearest = static_cast<float>(exact);
  const bool too_large = std::abs(nearest) > std::abs(exact) && std::isfinite(nearest);
  return bits_as<float>(bits_as<std::uint32_t>(nearest) - (too_large ? 1 : 0));
}

template <class Sum> using Exact = std::conditional_t<std::is_integral_v<Sum>, Sum, double>;

// products = a b^T, where b is given with k outermost.
template <class T, int M, int N, int K> void multiply(const T (&a)[M][K], const T (&b)[K][N], T (&products)[M][N]) {
  for (int i = 0; i < M; ++i) {
    for (int l = 0; l < K; ++l) {
      for (int j = 0; j < N; ++j) products[i][j] = multiply_add(a[i][l], b[l][j], products[i][j]);
    }
  }
}

template <class Sum> Sum finish(Exact<Sum> exact) {
  if constexpr (std::is_same_v<Sum, float>)
    return toward_zero(exact);
  else
    return exact;
}

template <class Model> void execute(const void* a, const void* b, typename Model::Sum* d) {
  using Sum = typename Model::Sum;
  struct Lane {
    typename Model::Element a[Model::a_count], b[Model::b_count];
    Sum* d;
  } mine{.d = d};
  std::memcpy(mine.a, a, sizeof mine.a);
  std::memcpy(mine.b, b, sizeof mine.b);
  minihip::collective(Model::lanes, &mine, [](void* const* lanes) {
    using Value = std::conditional_t<requires { requires Model::is_fma_chain; }, Sum, Exact<Sum>>;
    Value a[Model::m][Model::k], b[Model::k][Model::n], d[Model::m][Model::n];
    const auto each = [&](int count, auto place, auto action) {
      for (int lane = 0; lane < Model::lanes; ++lane) {
        for (int i = 0; i < count; ++i) action(*static_cast<Lane*>(lanes[lane]), i, place(lane, i));
      }
    };
    each(Model::a_count, Model::a_at, [&](Lane& l, int i, Place p) { a[p.row][p.column] = convert<Value>(l.a[i]); });
    each(Model::b_count, Model::b_at, [&](Lane& l, int i, Place p) { b[p.column][p.row] = convert<Value>(l.b[i]); });
    each(Model::d_count, Model::d_at, [&](Lane& l, int i, Place p) { d[p.row][p.column] = l.d[i]; });
    multiply(a, b, d);
    if constexpr (Model::lanes * Model::a_count > Model::m * Model::k) {
      // Two lanes give each element. If they differ the hardware's result is undefined, and this one is wrong.
      const auto check = [&](auto given, Value kept) {
        if (!std::isnan(kept) && convert<Value>(given) != kept) std::memset(d, 0xFF, sizeof d);
      };
      each(Model::a_count, Model::a_at, [&](Lane& l, int i, Place p) { check(l.a[i], a[p.row][p.column]); });
      each(Model::b_count, Model::b_at, [&](Lane& l, int i, Place p) { check(l.b[i], b[p.column][p.row]); });
    }
    each(Model::d_count, Model::d_at, [&](Lane& l, int i, Place p) { l.d[i] = finish<Sum>(d[p.row][p.column]); });
  });
}

}  // namespace rook::model
