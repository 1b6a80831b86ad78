// The staged loop's loader for AMD chips.
//
// AMD's compiler cannot tell that the ways through TileLoader exclude each other, and waits for loads as soon as they
// start. Here a thread reads runs of 16 bytes in either orientation, which AMD chips do at any alignment, so there is
// one way for all but runs that an edge cuts. The price is narrow writes to shared memory where rows are adjacent.
#pragma once

#include "kernels/gemm/load.hpp"

namespace rook {

template <class T, int Rows, int Runs, int Threads> class AmdLoader {
 public:
  using Tile = SharedTile<T, Rows, Runs>;
  static constexpr int run_length = Tile::run_length, depth = Runs * run_length;

  ROOK_DEVICE AmdLoader(const Factor& factor, Size member, Size row, Size rows, Size k)
      : k_major_(factor.k_major), conjugate_(factor.conjugate) {
    const Panel<T> panel(factor, member, row, rows, Rows);
    const int t = thread_index();  // along k, eight lanes take four runs of two rows, which is what the padding suits
    const int my_row =
        k_major_ ? t / (2 * Runs) * 2 + t / 4 % 2 : (t / (abreast * groups) * abreast + t % abreast) * run_length;
    k_ = k_major_ ? (t % (2 * Runs) / 8 * 4 + t % 4) * run_length : t / abreast % groups * share;
    rows_ = panel.rows;
    rows_left_ = panel.rows - my_row;
    place_ = Tile::slot(my_row, k_ / run_length) * run_length + k_ % run_length;
    next_ = panel.first + my_row * factor.row_step() + (k + k_) * factor.k_step();
    gap_ = factor.matrix.step * (k_major_ ? rows_at_once : 1);
    advance_ = depth * factor.k_step();
  }

  ROOK_DEVICE void fetch(int k_left) {
    const int along = k_major_ ? k_left - k_ : rows_left_, across = k_major_ ? rows_left_ : k_left - k_;
    const auto valid = [&](int i) { return i * (k_major_ ? rows_at_once : 1) < across ? along : 0; };
    if ((k_major_ ? k_left : rows_) % run_length == 0) {
      repeat<share>([&](int i) {
        runs_[i] = {};
        if (valid(i) > 0) __builtin_memcpy(&runs_[i], static_cast<const void*>(next_ + i * gap_), sizeof(Chunk));
      });
    } else {
      repeat<share>([&](int i) { runs_[i] = load_run<run_length, Unit::element>(next_ + i * gap_, valid(i)); });
      repeat<share>([&](int i) { runs_[i] = settled(runs_[i]); });
    }
    next_ += advance_;
  }

  ROOK_DEVICE void commit(Tile& tile) const {
    Run<T, run_length> runs[share];
    repeat<share>([&](int i) {
      runs[i] = bits_as<Run<T, run_length>>(settled(runs_[i]));
      repeat<run_length>([&](int e) { runs[i][e] = conjugate_if(conjugate_, runs[i][e]); });
    });
    const auto put = [&](int row, int run, const auto& elements) {
      using Piece = Run<Bits<sizeof elements>, divide_up(sizeof elements, 4)>;
      T* first = reinterpret_cast<T*>(tile.chunks + Tile::slot(row, run)) + place_;
      *reinterpret_cast<Piece*>(first) = bits_as<Piece>(elements);
    };
    if (k_major_) {
      repeat<share>([&](int i) { put(i * rows_at_once, 0, runs[i]); });
    } else {
      repeat<share / width * run_length>([&](int at) {
        const int row = at % run_length, run = at / run_length;
        Run<T, width> elements;
        repeat<width>([&](int i) { elements[i] = runs[run * width + i][row]; });
        put(row, run, elements);
      });
    }
  }

 private:
  using Chunk = typename Tile::Chunk;
  template <int Bytes>
  using Bits =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

  static constexpr int share = Rows * Runs / Threads;  // runs for each thread
  static constexpr int rows_at_once = Threads / Runs;
  // Where rows are adjacent, a thread's runs are of consecutive k. Threads that read 128 bytes abreast, and the next
  // `groups` of them along k, write to different banks.
  static constexpr int abreast = lesser(8, Rows / run_length), groups = depth / share,
                       width = lesser(share, run_length);
  static_assert(Rows * Runs % Threads == 0 && rows_at_once % 8 == 0);

  bool k_major_, conjugate_;
  int rows_, rows_left_, k_;
  int place_;  // of the thread's first element in the tile
  const T* next_;
  Size gap_, advance_;
  Chunk runs_[share];
};

}  // namespace rook
