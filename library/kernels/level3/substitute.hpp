// Forward substitution by one thread. For kernel files only.
#pragma once

#include "kernels/common/launch.hpp"
#include "kernels/level2/pivot.hpp"
#include "kernels/level3/level3.hpp"

namespace rook {

template <class T> using Entries = Vec<T, thread_order>;

// Solves for the entries from `first` to before `end`, with the lower triangle that element(i, j) and pivot(j) give.
template <class T> ROOK_DEVICE void substitute(Entries<T>& x, int first, int end, auto element, auto pivot) {
  repeat<thread_order>([&](int j) {
    if (j < first || j >= end) return;
    const Pivot<T> divisor = pivot(j);
    x[j] = divisor.divide(divisor.scale * x[j]);
    repeat<thread_order>([&](int i) {
      if (i > j && i < end) x[i] = materialized(multiply_add(-element(i, j), x[j], x[i]));
    });
  });
}

// `a` is the problem's matrix, from any place on its diagonal. Rows that do not exist get a one.
template <class T> ROOK_DEVICE T diagonal_element(const TriangularProblem& problem, const T* a, Size i, bool exists) {
  if (problem.is_unit() || !exists) return convert<T>(1.0F);
  return conjugate_if(problem.a.conjugate, a[i * (problem.a.matrix.step + 1)]);
}

}  // namespace rook
