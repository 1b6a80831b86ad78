// How a thread moves several elements between memory and its registers. For kernel files only.
//
// All of a call's loads are issued before any is used. Elements past `count` read as zero and are not written.
#pragma once

#include "arch/cache.hpp"
#include "arch/numbers.hpp"
#include "arch/wave.hpp"

namespace rook {

template <class T> inline constexpr int per_wide = sizeof(Wide) / sizeof(T);

struct PlainAccess {
  template <class T> ROOK_DEVICE T operator()(const T* address) const { return *address; }
  template <class T> ROOK_DEVICE void store(T* address, const T& value) const { *address = value; }
};

// Calls action(skips_conditions), which is true for a whole tile on the chips that gain by it.
ROOK_DEVICE void with_whole_known(bool is_whole, auto&& action) {
  if (branches_around_loads && is_whole) return action(true);
  action(false);
}

// Keeps all work on loaded values behind the last load. AMD's clang would widen bf16 at once, and so wait for each.
template <class T, int N> ROOK_DEVICE Vec<T, N> after_all_loads(const Vec<T, N>& values) {
  keep_order();
  if constexpr (std::is_same_v<T, Bfloat16>) return materialized(values);
  return values;
}

// Calls visit(i, address) for the first `count` of N elements.
template <int N, class T> ROOK_DEVICE void for_each_element(T* first, Size step, int count, auto&& visit) {
  repeat<N>([&](int i) {
    if (i < count) visit(i, first);
    first += step;
  });
}

template <int N, class T, class Access = PlainAccess>
ROOK_DEVICE auto gather(const T* first, Size step, int count, Access read = {}) {
  Vec<decltype(read(first)), N> values{};
  for_each_element<N>(first, step, count, [&](int i, const T* address) { values[i] = read(address); });
  return values;
}

template <int N, class T, class Access = PlainAccess>
ROOK_DEVICE void scatter(T* first, Size step, int count, const Vec<T, N>& values, Access access = {}) {
  for_each_element<N>(first, step, count, [&](int i, T* address) { access.store(address, values[i]); });
}

template <int N, class T> ROOK_DEVICE void prefetch_each(const T* first, Size step, int count) {
  for_each_element<N>(first, step, count, [](int, const T* address) { prefetch(address); });
}

// As gather and scatter, from an aligned address, with N, `step` and `count` in wide accesses.
template <int N, class T, class Access = PlainAccess>
ROOK_DEVICE auto gather_wide(const T* first, Size step, int count, Access read = {}) {
  return bits_as<Vec<T, N * per_wide<T>>>(gather<N>(reinterpret_cast<const Wide*>(first), step, count, read));
}

template <int N, class T, class Access = PlainAccess>
ROOK_DEVICE void scatter_wide(T* first, Size step, int count, const Vec<T, N>& values, Access access = {}) {
  scatter(reinterpret_cast<Wide*>(first), step, count, bits_as<Vec<Wide, N / per_wide<T>>>(values), access);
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
