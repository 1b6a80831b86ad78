// The tile loader for chips that load 16 bytes at any alignment.
//
// Their compiler cannot tell that the ways through AlignedLoader exclude each other, and waits for loads as soon as
// they start. Here a thread reads whole vecs in either orientation, so there is one way for all but those that an edge
// cuts. The price is narrow writes to shared memory where rows are adjacent.
#pragma once

#include "kernels/gemm/mainloop/load.hpp"

namespace rook {

template <class T, int Rows, int Vecs, int Threads> class UnalignedLoader {
 public:
  using Tile = SharedTile<T, Rows, Vecs>;
  static constexpr int vec_length = Tile::vec_length, depth = Vecs * vec_length;

  ROOK_DEVICE UnalignedLoader(const Factor& factor, Size member, Size row, Size rows, Size k)
      : k_major_(factor.k_major), conjugate_(factor.conjugate) {
    const Panel<T> panel(factor, member, row, rows, Rows);
    const int t = thread_index();
    const ThreadStart start = ThreadStart::along_k<Vecs>(t);
    const int vec_of_rows = t / (abreast * groups) * abreast + t % abreast, group = t / abreast % groups;
    const int my_row = k_major_ ? start.row : vec_of_rows * vec_length;
    k_ = k_major_ ? start.vec * vec_length : group * share;
    rows_ = panel.rows;
    rows_left_ = panel.rows - my_row;
    place_ = Tile::slot(my_row, k_ / vec_length) * vec_length + k_ % vec_length;
    next_ = panel.first + my_row * factor.row_step() + (k + k_) * factor.k_step();
    gap_ = factor.matrix.step * (k_major_ ? rows_at_once : 1);
    advance_ = depth * factor.k_step();
  }

  ROOK_DEVICE void fetch(int k_left) {
    const int along = k_major_ ? k_left - k_ : rows_left_, across = k_major_ ? rows_left_ : k_left - k_;
    const auto valid = [&](int i) { return i * (k_major_ ? rows_at_once : 1) < across ? along : 0; };
    if ((k_major_ ? k_left : rows_) % vec_length == 0) {
      repeat<share>([&](int i) {
        vecs_[i] = {};
        if (valid(i) > 0) __builtin_memcpy(&vecs_[i], static_cast<const void*>(next_ + i * gap_), sizeof(Chunk));
      });
    } else {
      repeat<share>([&](int i) { vecs_[i] = load_vec<vec_length, Unit::element>(next_ + i * gap_, valid(i)); });
      repeat<share>([&](int i) { vecs_[i] = materialized(vecs_[i]); });
    }
    next_ += advance_;
  }

  ROOK_DEVICE void commit(Tile& tile) const {
    Vec<T, vec_length> vecs[share];
    repeat<share>([&](int i) {
      vecs[i] = bits_as<Vec<T, vec_length>>(materialized(vecs_[i]));
      repeat<vec_length>([&](int e) { vecs[i][e] = conjugate_if(conjugate_, vecs[i][e]); });
    });
    const auto put = [&](int row, int vec, const auto& elements) {
      using Piece = Vec<Bits<sizeof elements>, divide_up(sizeof elements, 4)>;
      T* first = reinterpret_cast<T*>(tile.chunks + Tile::slot(row, vec)) + place_;
      *reinterpret_cast<Piece*>(first) = bits_as<Piece>(elements);
    };
    if (k_major_) {
      repeat<share>([&](int i) { put(i * rows_at_once, 0, vecs[i]); });
    } else {
      repeat<share / width * vec_length>([&](int at) {
        const int row = at % vec_length, vec = at / vec_length;
        Vec<T, width> elements;
        repeat<width>([&](int i) { elements[i] = vecs[vec * width + i][row]; });
        put(row, vec, elements);
      });
    }
  }

 private:
  using Chunk = typename Tile::Chunk;
  template <int Bytes>
  using Bits =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

  static constexpr int share = Rows * Vecs / Threads;  // vecs for each thread
  static constexpr int rows_at_once = Threads / Vecs;
  // Where rows are adjacent, a thread's vecs are of consecutive k. Threads that read 128 bytes abreast, and the next
  // `groups` of them along k, write to different banks.
  static constexpr int abreast = lesser(8, Rows / vec_length), groups = depth / share,
                       width = lesser(share, vec_length);
  static_assert(Rows * Vecs % Threads == 0 && rows_at_once % 8 == 0);

  bool k_major_, conjugate_;
  int rows_, rows_left_, k_;
  int place_;  // of the thread's first element in the tile
  const T* next_;
  Size gap_, advance_;
  Chunk vecs_[share];
};

// The loader for the families with that `loads_unaligned`.
template <bool Unaligned, class T, int Rows, int Vecs, int Threads>
using TileLoader =
    std::conditional_t<Unaligned, UnalignedLoader<T, Rows, Vecs, Threads>, AlignedLoader<T, Rows, Vecs, Threads>>;

}  // namespace rook
