// The mainloop's ring of stages: two producer threads fill them in turn, one for each factor, and the consumers follow.
#pragma once

#include "arch/nvidia/hopper.hpp"

namespace rook {

inline constexpr int consumer_waves = 8;

// A step of both factors, as swizzled rows. A bf16x3 factor has three planes, largest part first.
template <int RowsA, int RowsB, int RowBytes = 128, int Planes = 1> struct alignas(1024) PipelineStage {
  static constexpr int a_rows = RowsA, b_rows = RowsB, row_bytes = RowBytes, planes = Planes;

  std::byte a[Planes][RowsA * RowBytes];
  std::byte b[Planes][RowsB * RowBytes];
};

template <class Stage, int Count> class Pipeline {
 public:
  struct Barriers {
    hopper::Barrier full[Count], empty[Count];
  };

  // All threads of all `blocks` in the cluster construct theirs together.
  ROOK_DEVICE Pipeline(Stage* stages, Barriers& barriers, int blocks)
      : stages_(stages), barriers_(barriers), blocks_(blocks) {
    if (thread_index() < Count) {
      barriers.full[thread_index()].initialize(2);
      barriers.empty[thread_index()].initialize(consumer_waves * blocks);
    }
    hopper::publish_barriers(blocks > 1);
  }

  // Calls load(stage, barrier) once every block of the cluster is done with the next stage.
  template <class Load> ROOK_DEVICE void fill(int bytes, Load&& load) {
    barriers_.empty[next_].wait(parity_ ^ 1);
    barriers_.full[next_].arrive_expecting(bytes);
    load(stages_[next_], barriers_.full[next_]);
    advance();
  }

  // A block must outlive the signals that its peers send it.
  ROOK_DEVICE void drain() {
    for (int i = 0; i < Count && blocks_ > 1; ++i, advance()) barriers_.empty[next_].wait(parity_ ^ 1);
  }

  ROOK_DEVICE const Stage& take() {
    barriers_.full[next_].wait(parity_);
    const Stage& stage = stages_[next_];
    advance();
    return stage;
  }

  // Frees the oldest stage that this wave has taken.
  ROOK_DEVICE void release() {
    if (blocks_ == 1) {
      if (lane_index() == 0) barriers_.empty[oldest_].arrive();
    } else if (lane_index() < blocks_) {
      barriers_.empty[oldest_].arrive_in_block(lane_index());
    }
    oldest_ = oldest_ + 1 == Count ? 0 : oldest_ + 1;
  }

 private:
  ROOK_DEVICE void advance() {
    if (++next_ < Count) return;
    next_ = 0;
    parity_ ^= 1;
  }

  Stage* stages_;
  Barriers& barriers_;
  int blocks_;
  int next_ = 0, oldest_ = 0;
  unsigned parity_ = 0;
};

}  // namespace rook
