// Asks for all of a small matrix while the kernel before ends. For kernel files only.
#pragma once

#include "kernels/common/launch.hpp"
#include "kernels/level2/view.hpp"

namespace rook {

// A wave for each column, in the grid's first blocks.
struct Preload {
  int blocks = 0;

  static Preload of(const Chip& chip, const View& a, const Scalar& alpha, Size batch_count, Size blocks) {
    const auto [m, n, below, above] = a.region;
    const Size at_once = lesser<Size>(blocks, 2 * chip.multiprocessors), height = lesser(m, below + above + 1);
    const bool is_small = n <= 32 * at_once && height * n * bytes_of(a.data.type) <= chip.cache_bytes / 3;
    const bool foreseeable = batch_count == 1 && !a.data.indirect && alpha.is_nonzero();
    return {is_small && foreseeable ? static_cast<int>(at_once) : 0};
  }

  template <class T, int Threads> ROOK_DEVICE void run(const View& a, Size block) const {
    if (block >= blocks) return;
    constexpr int lanes = 32, waves = Threads / lanes, line = 128 / sizeof(T);
    const auto [m, n, below, above] = a.region;
    ROOK_NO_UNROLL
    for (Size j = block * waves + thread_index() / lanes; j < n; j += blocks * waves) {
      const T* column = a.data.member<T>(0) + a.columns.at(j);
      const Size end = lesser(m, j + below + 1);
      ROOK_NO_UNROLL
      for (Size i = greater<Size>(0, j - above) + thread_index() % lanes * line; i < end; i += lanes * line)
        prefetch(column + i);
    }
  }
};

}  // namespace rook
