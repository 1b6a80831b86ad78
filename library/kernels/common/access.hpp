// How a thread moves several elements between memory and its registers. For kernel files only.
//
// All of a call's loads are issued before any is used. Elements past `count` read as zero and are not written.
#pragma once

#include "arch/cache.hpp"
#include "arch/wave.hpp"

namespace rook {

template <class T> inline constexpr int per_wide = sizeof(Wide) / sizeof(T);

struct Dereference {
  template <class T> ROOK_DEVICE T operator()(const T* address) const { return *address; }
};

template <int N, class T, class Read = Dereference>
ROOK_DEVICE auto gather(const T* first, Size step, int count, Read read = {}) {
  Vec<decltype(read(first)), N> values{};
  ROOK_UNROLL
  for (int i = 0; i < N; ++i, first += step) {
    if (i < count) values[i] = read(first);
  }
  return values;
}

template <int N, class T> ROOK_DEVICE void scatter(T* first, Size step, int count, const Vec<T, N>& values) {
  ROOK_UNROLL
  for (int i = 0; i < N; ++i, first += step) {
    if (i < count) *first = values[i];
  }
}

template <int N, class T> ROOK_DEVICE void prefetch_each(const T* first, Size step, int count) {
  ROOK_UNROLL
  for (int i = 0; i < N; ++i, first += step) {
    if (i < count) prefetch(first);
  }
}

// As gather and scatter, from an aligned address, with N, `step` and `count` in wide accesses.
template <int N, class T, class Read = Dereference>
ROOK_DEVICE auto gather_wide(const T* first, Size step, int count, Read read = {}) {
  return bits_as<Vec<T, N * per_wide<T>>>(gather<N>(reinterpret_cast<const Wide*>(first), step, count, read));
}

template <int N, class T> ROOK_DEVICE void scatter_wide(T* first, Size step, int count, const Vec<T, N>& values) {
  scatter(reinterpret_cast<Wide*>(first), step, count, bits_as<Vec<Wide, N / per_wide<T>>>(values));
}

// The same, but wide only where the elements happen to allow it.
template <int N, class T> ROOK_DEVICE Vec<T, N> load(const T* first, Size step, int count) {
  if constexpr (constexpr int accesses = N / per_wide<T>; accesses > 0) {
    if (step == 1 && count == N && is_aligned(first, sizeof(Wide))) return gather_wide<accesses>(first, 1, accesses);
  }
  return gather<N>(first, step, count);
}

template <int N, class T> ROOK_DEVICE void store(T* first, Size step, int count, const Vec<T, N>& values) {
  if constexpr (constexpr int accesses = N / per_wide<T>; accesses > 0) {
    if (step == 1 && count == N && is_aligned(first, sizeof(Wide))) return scatter_wide(first, 1, accesses, values);
  }
  scatter(first, step, count, values);
}

// How many of the positions 0, 2^gap_bits, 2 * 2^gap_bits, ... lie below `end`, up to `most`.
ROOK_DEVICE int count_below(Size end, int gap_bits, int most) {
  const int near_end = static_cast<int>(greater<Size>(0, lesser<Size>(end, most << gap_bits)));
  return (near_end + (1 << gap_bits) - 1) >> gap_bits;
}

}  // namespace rook
