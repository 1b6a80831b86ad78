// Hopper's asynchronous instructions on `host`, where they finish at once and a cluster is one block.
// Part of instructions.hpp, which says what each does.
#pragma once

#include <cstring>

#include "arch/nvidia/mma.hpp"

namespace rook::hopper {

inline unsigned shared_address(const void* pointer) {
  return static_cast<const std::byte*>(pointer) - static_cast<const std::byte*>(minihip::shared_memory());
}

inline std::byte* shared_at(int address, int row_bytes) {
  return static_cast<std::byte*>(minihip::shared_memory()) +
         (row_bytes == 128 ? swizzled<128>(address) : swizzled<64>(address));
}

class Barrier {
 public:
  void initialize(int arrivals) {
    expected_ = missing_ = static_cast<std::uint8_t>(arrivals);
    parity_ = 0;
    bytes_ = 0;
  }
  void arrive() { arrive_expecting(0); }
  void arrive_in_block(int /*rank*/) { arrive(); }
  void arrive_expecting(int bytes) {
    --missing_;
    land(-bytes);
  }
  void land(int bytes) {
    bytes_ -= bytes;
    if (missing_ != 0 || bytes_ != 0) return;
    missing_ = expected_;
    parity_ ^= 1;
  }
  void wait(unsigned parity) const {
    while (parity_ == parity) minihip::yield();
  }

 private:
  std::int32_t bytes_;
  std::uint8_t expected_, missing_, parity_;
};

inline void publish_barriers(bool /*in_cluster*/) { __syncthreads(); }
inline bool is_elected() { return lane_index() == 0; }
template <int> void shrink_registers() {}
template <int> void grow_registers() {}
inline void wait_for_stores() {}
inline void fence_shared_memory() {}
inline void begin_multiplies() {}
inline void commit_multiplies() {}
template <int> void wait_for_multiplies() {}
template <class Sums> void pin(Sums&) {}

inline void publish_map(TensorMap& map, const TensorMap& pattern, void* data) {
  map = pattern;
  map.data = data;
}
inline void acquire_map(const TensorMap& /*map*/) {}

// Calls move(shared, global, bytes) for each 16 bytes of a box, with the count of those that are inside the tensor.
inline void each_chunk(const void* box, const TensorMap& map, Coordinates at, auto move) {
  for (int row = 0; row < map.box_rows; ++row) {
    for (int byte = 0; byte < map.box_row_bytes; byte += 16) {
      const Size inner = Size{at.inner} * map.unit_bytes + byte, outer = Size{at.outer} + row;
      const Size left = outer < map.sizes[1] && at.member < map.sizes[2] ? map.sizes[0] * map.unit_bytes - inner : 0;
      const Size offset = left > 0 ? inner + outer * map.stride_bytes[0] + at.member * map.stride_bytes[1] : 0;
      move(shared_at(static_cast<int>(shared_address(box)) + row * map.box_row_bytes + byte, map.box_row_bytes),
           static_cast<std::byte*>(map.data) + offset, greater<Size>(0, lesser<Size>(left, 16)));
    }
  }
}

inline void load_box(void* to, const TensorMap& map, Coordinates at, Barrier& landed, int /*blocks*/) {
  each_chunk(to, map, at, [](std::byte* shared, const std::byte* global, Size bytes) {
    std::memcpy(std::memset(shared, 0, 16), global, bytes);
  });
  landed.land(map.box_rows * map.box_row_bytes);
}

inline void store_box(const void* from, const TensorMap& map, Coordinates at) {
  each_chunk(from, map, at,
             [](const std::byte* shared, std::byte* global, Size bytes) { std::memcpy(global, shared, bytes); });
}

// Calls move(row pointers of one matrix, a lane's word of it, that word's row, its first column).
template <auto Move> void each_matrix_word(const void* row, const std::uint32_t* words) {
  struct Lane {
    std::uint16_t* row;
    std::uint32_t* words;
  } mine{static_cast<std::uint16_t*>(const_cast<void*>(row)), const_cast<std::uint32_t*>(words)};
  minihip::collective(32, &mine, [](void* const* lanes) {
    for (int matrix = 0; matrix < 4; ++matrix) {
      std::uint16_t* rows[8];
      for (int r = 0; r < 8; ++r) rows[r] = static_cast<Lane*>(lanes[8 * matrix + r])->row;
      for (int lane = 0; lane < 32; ++lane)
        Move(rows, static_cast<Lane*>(lanes[lane])->words[matrix], lane / 4, lane % 4 * 2);
    }
  });
}

template <bool Transposed> std::uint16_t& matrix_element(std::uint16_t** rows, int row, int column) {
  return Transposed ? rows[column][row] : rows[row][column];
}
template <bool Transposed> void load_matrices(const void* row, std::uint32_t (&words)[4]) {
  each_matrix_word<[](std::uint16_t** rows, std::uint32_t& word, int r, int c) {
    word = matrix_element<Transposed>(rows, r, c) | std::uint32_t{matrix_element<Transposed>(rows, r, c + 1)} << 16;
  }>(row, words);
}
inline void store_transposed_matrices(void* row, const std::uint32_t (&words)[4]) {
  each_matrix_word<[](std::uint16_t** rows, std::uint32_t& word, int r, int c) {
    matrix_element<true>(rows, r, c) = static_cast<std::uint16_t>(word);
    matrix_element<true>(rows, r, c + 1) = static_cast<std::uint16_t>(word >> 16);
  }>(row, words);
}

template <class T, bool MnMajor> T described_element(std::uint64_t descriptor, int row, int k) {
  const auto field = [&](int first_bit) { return static_cast<int>(descriptor >> first_bit & 0x3fff) * 16; };
  const int row_bytes = descriptor >> 62 == 1 ? 128 : 64, size = sizeof(T), in_row = row_bytes / size;
  const int offset = MnMajor ? row / in_row * field(16) + k / 8 * field(32) + k % 8 * row_bytes + row % in_row * size
                             : row / 8 * field(32) + row % 8 * row_bytes + k * size;
  return *reinterpret_cast<const T*>(shared_at(field(0) + offset, row_bytes));
}

// One warp's 16 rows of a wgmma. `a` is its descriptor, unless `registers` is given.
template <class T, bool MnMajorA, bool MnMajorB, int Count>
void multiply_rows(std::uint64_t a, const std::uint32_t* registers, std::uint64_t b, Arithmetic<T>* d) {
  using Fragments = model::Mma<T, 2>;
  using Exact = model::Exact<Arithmetic<T>>;
  struct Lane {
    std::uint64_t a, b;
    const std::uint32_t* registers;
    Arithmetic<T>* d;
    int first_row;
  } mine{a, b, registers, d, wave_index() % 4 * 16};
  minihip::collective(32, &mine, [](void* const* lanes) {
    const Lane& any = *static_cast<Lane*>(lanes[0]);
    Exact x[16][Fragments::k], y[Fragments::k][2 * Count], sums[16][2 * Count];
    const auto sum_at = [&](int lane, int i) -> Exact& {
      const auto [row, column] = Fragments::d_at(lane, i % 4);
      return sums[row][i / 4 * 8 + column];
    };
    for (int lane = 0; lane < 32; ++lane) {
      const Lane& owner = *static_cast<Lane*>(lanes[lane]);
      for (int i = 0; i < Fragments::a_count; ++i) {
        const auto [row, k] = Fragments::a_at(lane, i);
        x[row][k] =
            convert<Exact>(owner.registers != nullptr ? reinterpret_cast<const T*>(owner.registers)[i]
                                                      : described_element<T, MnMajorA>(any.a, any.first_row + row, k));
      }
      for (int i = 0; i < Count; ++i) sum_at(lane, i) = owner.d[i];
    }
    for (int k = 0; k < Fragments::k; ++k) {
      for (int row = 0; row < 2 * Count; ++row)
        y[k][row] = convert<Exact>(described_element<T, MnMajorB>(any.b, row, k));
    }
    model::multiply(x, y, sums);
    for (int lane = 0; lane < 32; ++lane) {
      for (int i = 0; i < Count; ++i)
        static_cast<Lane*>(lanes[lane])->d[i] = model::finish<Arithmetic<T>>(sum_at(lane, i));
    }
  });
}

template <class T, bool MnMajorA, bool MnMajorB, int Count>
void wgmma(std::uint64_t a, std::uint64_t b, Arithmetic<T> (&d)[Count]) {
  multiply_rows<T, MnMajorA, MnMajorB, Count>(a, nullptr, b, d);
}

template <bool Add, int Count> void wgmma(const std::uint32_t (&a)[4], std::uint64_t b, float (&d)[Count]) {
  if (!Add) std::memset(d, 0, sizeof d);
  multiply_rows<Bfloat16, false, false, Count>(0, a, b, d);
}

}  // namespace rook::hopper
