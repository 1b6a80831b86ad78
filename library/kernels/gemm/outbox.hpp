// How 16-bit results leave the Hopper loop. From registers they would fill only half of each memory sector, so a
// warpgroup puts them in shared memory and goes on to its next piece, while a spare wave sends them.
#pragma once

#include "arch/hopper/instructions.hpp"
#include "kernels/gemm/gemm.hpp"
#include "kernels/launch.hpp"

namespace rook {

// One warpgroup's 64 rows, as swizzled columns of 128 bytes. A tile of c arrives in the same form.
template <class T, int Columns> struct Boxes {
  static constexpr int bytes = Columns * 128, box_columns = 64;

  // Where this lane's row of four 8 by 8 matrices is, for one group of 16 columns.
  static ROOK_DEVICE int offset(int sixteen) {
    const int lane = lane_index(), column = lane / 16 * 8 + lane % 8, row = wave_index() % 4 * 16 + lane / 8 % 2 * 8;
    return sixteen * 16 * 128 + hopper::swizzled<128>(column * 128 + row * 2);
  }

  // values += beta c
  static ROOK_DEVICE void add(const std::byte* c, float beta, float (&values)[Columns / 2]) {
    repeat<Columns / 16>([&](int sixteen) {
      std::uint32_t words[4];
      hopper::load_matrices<true>(c + offset(sixteen), words);
      const auto old = bits_as<Run<T, 8>>(words);
      repeat<8>([&](int i) {
        values[sixteen * 8 + i] = multiply_add(beta, convert<float>(old[i]), values[sixteen * 8 + i]);
      });
    });
    hopper::fence_shared_memory();
    synchronize_wave();
  }

  static ROOK_DEVICE void put(std::byte* boxes, const float (&values)[Columns / 2]) {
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

  // By one thread. Returns when the boxes may be overwritten.
  static ROOK_DEVICE void send(const std::byte* boxes, const TensorMap& d, hopper::Coordinates at) {
    for (int column = 0; column < Columns; column += box_columns) {
      hopper::store_box(boxes + column * 128, d, {at.inner, at.outer + column, at.member});
    }
    hopper::wait_for_stores();
  }

  // By one wave, for a d that the accelerator cannot write.
  static ROOK_DEVICE void copy(const std::byte* boxes, const Product& product, hopper::Coordinates at) {
    const int lane = lane_index(), rows = static_cast<int>(product.m) - at.inner;
    const int columns = lesser(Columns, static_cast<int>(product.n) - at.outer);
    T* out = opaque(member<T>(product.d, at.member) + (at.inner + lane) + at.outer * product.d.step);
    ROOK_NO_UNROLL
    for (int first = 0; first < columns; first += 8) {
      T elements[8][2];
      repeat<16>([&](int i) {
        const int place = hopper::swizzled<128>(i / 2 * 128 + (i % 2 * 32 + lane) * 2);
        elements[i / 2][i % 2] = *reinterpret_cast<const T*>(boxes + first * 128 + place);
      });
      repeat<8>([&](int j) {
        repeat<2>([&](int half) {
          if (first + j < columns && half * 32 + lane < rows) out[half * 32] = elements[j][half];
        });
        out = opaque(out + product.d.step);
      });
    }
  }
};

// The turns of a warpgroup and its sender at one set of boxes.
struct OutboxTurns {
  ROOK_DEVICE void initialize() {
    filled.initialize(4);
    emptied.initialize(1);
  }

  hopper::Barrier filled, emptied;
};

}  // namespace rook
