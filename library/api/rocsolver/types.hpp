// The types whose names are mangled into rocSOLVER's imports.
#pragma once

#include "kernels/operands.hpp"

// A template's instance is exported only if its arguments are visible too.
#pragma GCC visibility push(default)

// The public header defines this for HIP compilers only. Here it is never more than a pointer's target.
template <class T> class rocblas_complex_num;

template <class T, class = void> struct rocblas_real_t_impl;
template <class T> struct rocblas_real_t_impl<rocblas_complex_num<T>> {
  using type = T;
};

#pragma GCC visibility pop

namespace rook {

template <class T> inline constexpr Type type_of<rocblas_complex_num<T>> = type_of<Complex<T>>;

}  // namespace rook

// Each of these defines the instances that rocSOLVER imports of a function template.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REAL(name)                            \
  template decltype(name<float>) name<float>; \
  template decltype(name<double>) name<double>;
#define COMPLEX(name)                                                                   \
  template decltype(name<rocblas_complex_num<float>>) name<rocblas_complex_num<float>>; \
  template decltype(name<rocblas_complex_num<double>>) name<rocblas_complex_num<double>>;
#define ALL(name) REAL(name) COMPLEX(name)
// NOLINTEND(bugprone-macro-parentheses)
