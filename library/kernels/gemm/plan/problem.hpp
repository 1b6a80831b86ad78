// The planner's input and output.
#pragma once

#include "kernels/gemm/pack/pack.hpp"
#include "kernels/gemm/schedule/schedule.hpp"

namespace rook {

struct KernelConfig;

// All that a choice depends on.
struct Problem : ProblemShape {
  struct Side {
    bool k_major, structured, indirect;
    bool aligned;                         // every column to 16 bytes, if the pointers of an array are
    std::uint8_t step_bits, stride_bits;  // how many those take

    static Side of(const Factor& factor, Size batch_count);
    bool operator==(const Side&) const = default;
  };

  const Chip* chip;
  Size room;                   // for packed factors and partial sums; never less than the scratch has
  Type stored, input, output;  // of the factors in memory, of the factors in the mainloop, and of d
  Side a, b;
  bool b_is_a;        // so that one packed copy serves both
  int row_alignment;  // up to 8: the columns of d, and of an mn-major a, are whole vectors of this many rows
  bool fma_only;
  int solution = 0;                      // if positive, the only plan to consider
  bool is_fallback = false;              // needs a kernel that can stand in, and one panel
  const KernelConfig* kernel = nullptr;  // for a panel: the only one to consider

  static Problem of(const Chip& chip, Size room, bool fma_only, const Product& product);
  const Tuning& tuning() const { return chip->target->tuning; }
  bool operator==(const Problem&) const = default;
};

struct Plan {
  const KernelConfig* kernel;
  int solution;
  ProblemShape panel;    // the problem runs as sub-products of at most this size, whose packed factors fit the room
  int cluster_size = 1;  // blocks, one below the other, that share a tile of b
  int k_waves = 1;       // waves that take turns along a tile's k
  KSplit split;
  Packing packing = Packing::plain;
  bool packs_a = false, packs_b = false;
  Size a_bytes = 0, b_bytes = 0;  // packed; none for a b that shares a's
  Size own_bytes = 0, partial_bytes = 0;
  double clocks = 0;  // the estimate

  TileShape tile() const;  // of a work item
  Size tiles() const;
  Size tile_steps() const { return divide_up(panel.k, tile().k); }
  Size items_at_once(const Chip& chip) const;
  Size counters() const;
  Size input_bytes() const { return a_bytes + b_bytes + own_bytes; }
  Size bytes() const { return input_bytes() + partial_bytes; }
  StreamKSchedule schedule(const Chip& chip) const;
};

}  // namespace rook
