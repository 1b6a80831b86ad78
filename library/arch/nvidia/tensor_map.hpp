// Describes a batch of matrices to Hopper's tensor memory accelerator (TMA).
#pragma once

#include "arch/portability.hpp"

namespace rook {

// Sizes are innermost first. A box is what one instruction moves; its rows are as long as the swizzle is wide.
struct TensorLayout {
  void* data;      // aligned to 16 bytes, like the strides
  int unit_bytes;  // 1, 2 or 8
  Size sizes[3];
  Size stride_bytes[2];
  int box_row_bytes;  // 64 or 128
  int box_rows;
  bool is_read_once = false;  // so that memory, and not the cache, is the limit
};

#ifdef ROOK_CUDA
struct alignas(64) TensorMap {
  std::uint64_t opaque[16];
};
#else
using TensorMap = TensorLayout;
#endif

TensorMap tensor_map(const TensorLayout& layout);

}  // namespace rook
