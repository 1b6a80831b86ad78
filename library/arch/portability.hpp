// What ordinary C++ files and kernel files need in order to share a header.
#pragma once

#include <cstdint>

#if defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_runtime.h>
#define ROOK_DEVICE __device__ __forceinline__
#define ROOK_ANYWHERE __host__ __device__ __forceinline__
#define ROOK_UNROLL _Pragma("unroll")
#define ROOK_NO_UNROLL _Pragma("unroll 1")
#else
#define ROOK_DEVICE inline
#define ROOK_ANYWHERE inline
#define ROOK_UNROLL
#define ROOK_NO_UNROLL
#endif

namespace rook {

using Size = std::int64_t;

template <class T, class U> ROOK_ANYWHERE constexpr auto divide_up(T value, U unit) {
  return (value + unit - 1) / unit;
}
template <class T, class U> ROOK_ANYWHERE constexpr auto round_up(T value, U unit) {
  return divide_up(value, unit) * unit;
}

constexpr double real(Size size) { return static_cast<double>(size); }

// std::min and std::max take references, which device code cannot form to a constant.
template <class T> ROOK_ANYWHERE constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> ROOK_ANYWHERE constexpr T greater(T a, T b) { return a < b ? b : a; }

template <class To, class From> ROOK_ANYWHERE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

ROOK_ANYWHERE bool is_aligned(const void* pointer, std::uintptr_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

// A loop that is always unrolled, so that the arrays it indexes stay in registers.
template <int Count, class Body> ROOK_DEVICE void repeat(Body&& body) {
  ROOK_UNROLL
  for (int i = 0; i < Count; ++i) body(i);
}

// N consecutive elements that move as one access of up to 16 bytes.
template <class T, int N> struct alignas(lesser<int>(16, N * sizeof(T))) Vec {
  T values[N];

  ROOK_ANYWHERE T& operator[](int i) { return values[i]; }
  ROOK_ANYWHERE const T& operator[](int i) const { return values[i]; }
};

}  // namespace rook
