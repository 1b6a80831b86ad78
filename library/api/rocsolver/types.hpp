// The types whose names are mangled into rocSOLVER's imports.
#pragma once

#include "runtime/operands.hpp"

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
