// How the mainloop reads and writes pointer arrays: a kernel before it makes a tensor map for each matrix.
#pragma once

#include "arch/nvidia/hopper.hpp"
#include "kernels/gemm/epilogue/epilogue.hpp"
#include "targets/sm90/config.hpp"

namespace rook {

constexpr bool has_wgmma(const Family& family) { return built_for_hopper && family.has_wgmma; }

// The maps of a, b, c and d, in that order. That of a pointer array is only the pattern for its members'.
struct Maps {
  static constexpr int count = 4, c = 2, d = 3;
  static_assert(count * sizeof(TensorMap) <= map_bytes_of_member);

  TensorMap patterns[count];
  bool is_array[count];
  TensorMap* members;

  ROOK_DEVICE const TensorMap& of(int operand, Size index) const {
    if (!is_array[operand]) return patterns[operand];
    const TensorMap& map = members[index * count + operand];
    hopper::acquire_map(map);
    return map;
  }
};

// Raises the fallback if a matrix is misaligned, which the host cannot see.
template <class T> struct MapArrays {
  static constexpr int threads = 128;
  static constexpr KernelTraits traits{.runs_on = has_wgmma};

  Product product;
  Maps maps;
  Fallback* fallback;

  ROOK_DEVICE void operator()([[maybe_unused]] Size block) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
    const Size at = block * threads + thread_index(), index = at / Maps::count;
    const int which = static_cast<int>(at % Maps::count);
    const Scalars<T> scalars(product);
    const bool is_used = which == Maps::d   ? !scalars.change_nothing(product)
                         : which == Maps::c ? scalars.reads_c() && !scalars.change_nothing(product)
                                            : scalars.has_product();
    if (index >= product.batch_count || !maps.is_array[which] || !is_used) return;
    const Operand& matrix = which == 0         ? product.a.matrix
                            : which == 1       ? product.b.matrix
                            : which == Maps::c ? product.c
                                               : product.d;
    if (T* first = matrix.member<T>(index); is_aligned(first, 16)) {
      hopper::publish_map(maps.members[at], maps.patterns[which], first);
    } else {
      atomicOr(&fallback->raised, 1U);
    }
#endif
  }
};

}  // namespace rook
