// A factor that a mainloop cannot read in place is first packed: copied into an aligned, k-major and general one.
#pragma once

#include "kernels/common/counters.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

enum class Packing : std::uint8_t {
  plain,
  widened,  // from single to double precision
  bf16x3,   // from single precision to three bfloat16 parts
};

// Rows are padded to whole steps of 128 bytes of the source.
inline Size packed_pitch(Type source, Size k) { return round_up(k, 128 / bytes_of(source)); }

inline Size packed_bytes(Type source, Packing packing, bool is_b, Size rows, Size k, Size batch_count) {
  Size bytes = rows * packed_pitch(source, k) * bytes_of(source) * batch_count;
  if (packing == Packing::widened) bytes *= 2;
  if (packing == Packing::bf16x3) bytes = bytes / 2 * 3 * (is_b && is_complex_type(source) ? 2 : 1);
  return round_up(bytes, 1024);
}

// A kernel may have to decline a product for what only the device can see, such as values that bf16x3 cannot hold. The
// kernel before it then raises this flag, and it does nothing. A stand-in behind it runs instead, and lowers the flag.
struct Fallback {
  unsigned raised;
  Arrivals arrivals;
};

struct PackProblem {
  const Product& product;
  Packing packing;
  std::byte *a, *b;    // a factor without a destination is not packed
  Fallback* fallback;  // if set, plain packing is done only while this is raised
};

void pack(Queue& queue, const PackProblem& problem);

// No mainloop multiplies a zero that lies farther than this from a triangular factor's diagonal: a tile's side and k.
inline constexpr int farthest_zero = 256 + 64;

// Takes from d the NaNs that those zeros have made (epilogue/repair.hip).
void repair_nans(Queue& queue, const Product& product);

}  // namespace rook
