// How 16-bit results leave the mainloop. From registers they would fill only half of each memory sector, so a
// warpgroup puts them in shared memory and goes on to its next item, while a producer wave sends them by TMA store.
// That wave also brings the next item's c, into the same place.
#pragma once

#include "arch/nvidia/hopper.hpp"
#include "kernels/common/launch.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

// One warpgroup's 64 rows, as swizzled columns of 128 bytes.
template <class T, int Columns> struct TmaEpilogue {
  static constexpr int bytes = Columns * 128, box_columns = 64;

  // Where this lane's row of four 8 by 8 matrices is, for one group of 16 columns.
  static ROOK_DEVICE int offset(int sixteen) {
    const int lane = lane_index(), column = lane / 16 * 8 + lane % 8, row = wave_index() % 4 * 16 + lane / 8 % 2 * 8;
    return sixteen * 16 * 128 + hopper::swizzled<128>(column * 128 + row * 2);
  }

  // Replaces what the boxes hold, which is c unless beta is zero, by values + beta c.
  static ROOK_DEVICE void update(std::byte* boxes, float beta, float (&values)[Columns / 2]) {
    if (beta != 0) {
      repeat<Columns / 16>([&](int sixteen) {
        std::uint32_t words[4];
        hopper::load_matrices<true>(boxes + offset(sixteen), words);
        const auto old = bits_as<Vec<T, 8>>(words);
        repeat<8>([&](int i) {
          values[sixteen * 8 + i] = multiply_add(beta, convert<float>(old[i]), values[sixteen * 8 + i]);
        });
      });
    }
    repeat<Columns / 16>([&](int sixteen) {
      std::uint32_t words[4];
      repeat<4>([&](int w) {
        words[w] =
            bits_as<std::uint32_t>(convert_pair<T>(values[sixteen * 8 + 2 * w], values[sixteen * 8 + 2 * w + 1]));
      });
      hopper::store_transposed_matrices(boxes + offset(sixteen), words);
    });
    hopper::fence_shared_memory();
    synchronize_wave();
  }

  // By one thread.
  static ROOK_DEVICE void fetch(std::byte* boxes, const TensorMap& c, hopper::Coordinates at, hopper::Barrier& landed) {
    landed.arrive_expecting(bytes);
    for (int column = 0; column < Columns; column += box_columns) {
      hopper::load_box(boxes + column * 128, c, {at.inner, at.outer + column, at.member}, landed, 1);
    }
  }

  // By one thread. Returns when the boxes may be overwritten.
  static ROOK_DEVICE void send(const std::byte* boxes, const TensorMap& d, hopper::Coordinates at) {
    for (int column = 0; column < Columns; column += box_columns) {
      hopper::store_box(boxes + column * 128, d, {at.inner, at.outer + column, at.member});
    }
    hopper::wait_for_stores();
  }

  // By one wave, for a c that the accelerator cannot read: the warpgroup then finds it in the cache.
  static ROOK_DEVICE void prefetch_c(const Product& product, hopper::Coordinates at) {
    const int rows = lesser(64, static_cast<int>(product.m) - at.inner);
    for (int j = lane_index(); j < columns_at(product, at) && rows > 0; j += 32) {
      const T* column = member<const T>(product.c, at.member) + at.inner + (at.outer + j) * product.c.step;
      prefetch(column);
      prefetch(column + rows - 1);
    }
  }

  // By one wave, for a d that the accelerator cannot write.
  static ROOK_DEVICE void copy(const std::byte* boxes, const Product& product, hopper::Coordinates at) {
    const int lane = lane_index(), rows = static_cast<int>(product.m) - at.inner, columns = columns_at(product, at);
    T* next = opaque(member<T>(product.d, at.member) + (at.inner + lane) + at.outer * product.d.step);
    ROOK_NO_UNROLL
    for (int first = 0; first < columns; first += 8) {
      T elements[16];
      repeat<16>([&](int i) {
        const int place = hopper::swizzled<128>(i / 2 * 128 + (i % 2 * 32 + lane) * 2);
        elements[i] = *reinterpret_cast<const T*>(boxes + first * 128 + place);
      });
      repeat<16>([&](int i) {
        if (first + i / 2 < columns && i % 2 * 32 + lane < rows) next[i % 2 * 32] = elements[i];
        if (i % 2 == 1) next = opaque(next + product.d.step);
      });
    }
    hopper::fence_shared_memory();
  }

  static ROOK_DEVICE int columns_at(const Product& product, hopper::Coordinates at) {
    return lesser(Columns, static_cast<int>(product.n) - at.outer);
  }
};

// The turns of a warpgroup and its sender at one set of boxes.
struct StagingBarriers {
  ROOK_DEVICE void initialize() {
    ready.initialize(1);
    filled.initialize(4);
  }

  hopper::Barrier ready, filled;
};

}  // namespace rook
