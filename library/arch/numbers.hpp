// The element types, their conversions and their arithmetic.
#pragma once

#include <cmath>
#include <type_traits>

#include "arch/portability.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace rook {

// The 16-bit types are for storage only: arithmetic on them is done in float.
struct Half {
  std::uint16_t bits;
};
struct Bfloat16 {
  std::uint16_t bits;
};

// Aligned only as its parts are, like the arrays that users pass.
template <class R> struct Complex {
  R re, im;

  ROOK_ANYWHERE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  ROOK_ANYWHERE friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  ROOK_ANYWHERE friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  ROOK_ANYWHERE friend Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
  ROOK_ANYWHERE friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  ROOK_ANYWHERE friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  ROOK_ANYWHERE Complex& operator+=(Complex b) { return *this = *this + b; }
};

template <class T> inline constexpr bool is_complex = false;
template <class R> inline constexpr bool is_complex<Complex<R>> = true;

template <class T> ROOK_ANYWHERE auto real_part(T x) {
  if constexpr (is_complex<T>)
    return x.re;
  else
    return x;
}
template <class T> ROOK_ANYWHERE auto imaginary_part(T x) {
  if constexpr (is_complex<T>)
    return x.im;
  else
    return T{};
}

// By the sign bit, which keeps the floating-point units free.
template <class R> ROOK_ANYWHERE R negated_if(bool negate, R x) {
  using Bits = std::conditional_t<sizeof(R) == 8, std::uint64_t, std::uint32_t>;
  return bits_as<R>(bits_as<Bits>(x) ^ Bits{negate} << (8 * sizeof(R) - 1));
}
template <class T> ROOK_ANYWHERE T conjugate_if(bool conjugate, T x) {
  if constexpr (is_complex<T>)
    return {x.re, negated_if(conjugate, x.im)};
  else
    return x;
}

// A factor that has no imaginary part multiplies as a real number: a complex 1 times Inf would give NaN.
template <class T> ROOK_ANYWHERE T times(T factor, T x) {
  return is_complex<T> && imaginary_part(factor) != 0 ? factor * x : real_part(factor) * x;
}

template <class T> ROOK_ANYWHERE bool is_finite(T x) {
  return std::isfinite(real_part(x)) && std::isfinite(imaginary_part(x));
}

template <class T> using Real = decltype(real_part(T{}));

// The type in which sums and products of T are formed.
template <class T>
using Arithmetic = std::conditional_t<sizeof(T) == 1, std::int32_t, std::conditional_t<sizeof(T) == 2, float, T>>;

// Single precision for a type of double precision. Any other stays.
template <class T>
using Narrower =
    std::conditional_t<!std::is_same_v<Real<T>, double>, T, std::conditional_t<is_complex<T>, Complex<float>, float>>;

// Rounds to nearest; a double reaches 16 bits by way of float. A complex value loses its imaginary part in a real type.
template <class To, class From> ROOK_ANYWHERE To convert(From x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (is_complex<To>) {
    return {convert<Real<To>>(real_part(x)), convert<Real<To>>(imaginary_part(x))};
  } else if constexpr (is_complex<From>) {
    return convert<To>(x.re);
  } else if constexpr (std::is_same_v<From, Bfloat16>) {
    return convert<To>(bits_as<float>(std::uint32_t{x.bits} << 16));
#ifdef __CUDACC__
  } else if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(__half2float(__ushort_as_half(x.bits)));
  } else if constexpr (std::is_same_v<To, Half>) {
    return {__half_as_ushort(__float2half_rn(static_cast<float>(x)))};
  } else if constexpr (std::is_same_v<To, Bfloat16>) {
    return {__bfloat16_as_ushort(__float2bfloat16_rn(static_cast<float>(x)))};
#else
  } else if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(static_cast<float>(bits_as<_Float16>(x)));
  } else if constexpr (std::is_same_v<To, Half>) {
    return bits_as<Half>(static_cast<_Float16>(static_cast<float>(x)));
  } else if constexpr (std::is_same_v<To, Bfloat16>) {
    const auto bits = bits_as<std::uint32_t>(static_cast<float>(x));
    const std::uint32_t quiet = bits | 0x400000U,
                        rounded = bits + 0x7fffU + (bits >> 16 & 1);  // both, to spare a branch
    return {static_cast<std::uint16_t>((std::isnan(static_cast<float>(x)) ? quiet : rounded) >> 16)};
#endif
  } else {
    return static_cast<To>(x);
  }
}

// Two floats at once, which NVIDIA GPUs round to 16 bits in one instruction.
template <class To, class From> ROOK_ANYWHERE Vec<To, 2> convert_pair(From first, From second) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<To, Half>)
    return bits_as<Vec<To, 2>>(__floats2half2_rn(first, second));
  else if constexpr (std::is_same_v<To, Bfloat16>)
    return bits_as<Vec<To, 2>>(__floats2bfloat162_rn(first, second));
  else
#endif
    return {convert<To>(first), convert<To>(second)};
}

// Integers wrap.
template <class T> ROOK_ANYWHERE T sum_of(T a, T b) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<unsigned>(a) + static_cast<unsigned>(b));
  else
    return a + b;
}

// a b + c, fused on every back end. Integers wrap.
template <class T> ROOK_ANYWHERE T multiply_add(T a, T b, T c) {
  if constexpr (is_complex<T>) {
    return {multiply_add(-a.im, b.im, multiply_add(a.re, b.re, c.re)),
            multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<unsigned>(a) * static_cast<unsigned>(b) + static_cast<unsigned>(c));
  } else {
    return std::fma(a, b, c);
  }
}

// The same, with a factor that multiplies as in times().
template <class T> ROOK_ANYWHERE T scaled_add(T factor, T x, T y) {
  if constexpr (is_complex<T>) {
    const T real{multiply_add(factor.re, x.re, y.re), multiply_add(factor.re, x.im, y.im)};
    return factor.im == 0 ? real : T{multiply_add(-factor.im, x.im, real.re), multiply_add(factor.im, x.re, real.im)};
  } else {
    return multiply_add(factor, x, y);
  }
}

}  // namespace rook
