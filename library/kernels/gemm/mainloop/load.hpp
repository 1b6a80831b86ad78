// Reading the factors of a product: vecs of elements at any alignment, and tiles of them into shared memory.
#pragma once

#include "arch/cache.hpp"
#include "arch/instruction.hpp"
#include "kernels/common/launch.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

template <class T, int Length> using Words = Vec<Word<T>, Length / per_word<T>>;

enum class Unit : std::uint8_t { element, word, vec };

// `Length` elements, `step` apart, in accesses of one unit. Those from `valid` on are zero, and not read.
template <int Length, Unit Access, class T>
ROOK_DEVICE Words<T, Length> load_vec(const T* first, int valid, Size step = 1) {
  Words<T, Length> vec{};
  if constexpr (Access == Unit::vec) {
    if (valid > 0) vec = load_whole<Words<T, Length>>(first);
  } else if constexpr (Access == Unit::word || per_word<T> == 1) {
    repeat<Length / per_word<T>>([&](int w) {
      if (w * per_word<T> < valid) vec[w] = ReadAround{}(reinterpret_cast<const Word<T>*>(first) + w * step);
    });
  } else {
    using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
    repeat<Length>([&](int i) {
      const Word<T> bits = i < valid ? ReadAround{}(reinterpret_cast<const Bits*>(first) + i * step) : 0;
      vec[i / per_word<T>] |= bits << (i % per_word<T> * 8 * sizeof(T));
    });
  }
  return vec;
}

// Calls action(unit) with the widest unit for vecs whose addresses and ends are all multiples of what `alignment` is.
// The choice is the same for all lanes, which keeps their loads in flight together.
template <class T, int Length, class Action> ROOK_DEVICE void with_widest_unit(unsigned alignment, Action&& action) {
  if (alignment % sizeof(Words<T, Length>) == 0) return action(std::integral_constant<Unit, Unit::vec>{});
  if constexpr (sizeof(T) < 4 && Length > per_word<T>) {
    if (alignment % 4 == 0) return action(std::integral_constant<Unit, Unit::word>{});
  }
  action(std::integral_constant<Unit, Unit::element>{});
}

// Word `w` along k of a row, when holder(k) is the word along the rows that has its element k.
template <class T> ROOK_DEVICE Word<T> word_along_k(int row, int w, auto holder) {
  if constexpr (per_word<T> == 1) {
    return holder(w);
  } else {
    constexpr int bits = 8 * sizeof(T);
    Word<T> word = 0;
    repeat<per_word<T>>([&](int e) {
      word |= (holder(w * per_word<T> + e) >> (row % per_word<T> * bits) & ((1U << bits) - 1)) << (e * bits);
    });
    return word;
  }
}

// A factor from one row on, as far as a tile reaches.
template <class T> struct Panel {
  ROOK_DEVICE Panel(const Factor& factor, Size index, Size row, Size row_count, int tile_rows)
      : first(member<const T>(factor.matrix, index) + row * factor.row_step()),
        rows(static_cast<int>(lesser<Size>(row_count - row, tile_rows))),
        alignment(misalignment_of(first, factor.matrix.step)) {}

  const T* first;
  int rows;
  unsigned alignment;
};

// A tile in shared memory, as vecs of 16 bytes along k. The padding spreads over all banks eight consecutive rows,
// eight rows that are two or four apart, and two rows of four vecs.
//   vec 0    row 0 ... row 7, pad, row 8 ... row 15, pad, ... pad, pad
//   vec 1    the same, `pitch` slots later
template <class T, int Rows, int Vecs> struct SharedTile {
  static constexpr int vec_length = 16 / sizeof(T);
  using Chunk = Words<T, vec_length>;

  static ROOK_DEVICE int slot(int row, int vec = 0) { return vec * pitch + row + row / 8; }

  // `Count` vecs of one row, from a lane's own slot on.
  template <int Count> static ROOK_DEVICE auto read(const Chunk* mine, int row, int vec) {
    Vec<Chunk, Count> vecs;
    repeat<Count>([&](int i) { vecs[i] = mine[slot(row, vec + i)]; });
    return bits_as<Words<T, Count * vec_length>>(vecs);
  }

  static constexpr int pitch = round_up(Rows + Rows / 8, 8) + 2;
  Chunk chunks[Vecs * pitch];
};

// Moves tiles to shared memory, in the widest loads that their alignment allows: fetch() only starts the loads, and
// commit() waits for them. With `Quads`, each block of four rows and one vec is kept transposed (FmaOnQuads).
template <class T, int Rows, int Vecs, int BlockThreads, bool Quads = false> class TileLoader {
 public:
  using Tile = SharedTile<T, Rows, Vecs>;
  using Chunk = typename Tile::Chunk;
  static constexpr int vec_length = Tile::vec_length, depth = Vecs * vec_length;

  ROOK_DEVICE TileLoader(const Factor& factor, Size member, Size row, Size rows, Size k) : factor_(factor) {
    const Panel<T> panel(factor, member, row, rows, Rows);
    const ThreadStart place = factor.k_major ? place_along_k() : place_along_rows();
    next_ = opaque(panel.first + place.row * factor.row_step() + (k + place.vec * vec_length) * factor.k_step());
    slot_ = opaque(Tile::slot(place.row, place.vec));
    rows_ = uniform(panel.rows);
    alignment_ = uniform<unsigned>(panel.alignment | (factor.k_major ? 0 : rows_ * sizeof(T)));
  }

  // Whether all tiles but a short last one can take fetch_whole().
  ROOK_DEVICE bool is_whole() const {
    return rows_ == Rows && alignment_ % (factor_.k_major ? sizeof(Chunk) : sizeof(Words<T, height>)) == 0;
  }

  template <bool KMajor> ROOK_DEVICE void fetch_whole() {
    read<KMajor, Unit::vec>([](int, int) { return vec_length; });
  }

  // The next tile, of which `k_left` exist along k.
  ROOK_DEVICE void fetch(int k_left) {
    if (is_whole() && k_left == depth) return factor_.k_major ? fetch_whole<true>() : fetch_whole<false>();
    if (factor_.k_major) {
      with_widest_unit<T, vec_length>(alignment_ | k_left * sizeof(T), [&](auto unit) {
        const ThreadStart place = place_along_k();
        read<true, decltype(unit)::value>(
            [&](int down, int) { return place.row + down < rows_ ? k_left - place.vec * vec_length : 0; });
      });
    } else {
      with_widest_unit<T, height>(alignment_, [&](auto unit) {
        const ThreadStart place = place_along_rows();
        read<false, decltype(unit)::value>(
            [&](int, int along) { return place.vec * vec_length + along < k_left ? rows_ - place.row : 0; });
      });
    }
  }

  ROOK_DEVICE void commit(Tile& tile) const { factor_.k_major ? commit<true>(tile) : commit<false>(tile); }

  template <bool KMajor> ROOK_DEVICE void commit(Tile& tile) const {
    if (is_idle()) return;
    repeat<share>([&](int i) {
      Chunk chunk;
      repeat<chunk_words>([&](int w) {
        if constexpr (KMajor)
          chunk[w] = words_[Quads ? (i / 4 * 4 + w) * 4 + i % 4 : i * chunk_words + w];
        else
          chunk[w] = Quads ? words_[i * 4 + w] : transposed(i / height, i % height, w);
        chunk[w] = conjugate_if(factor_.conjugate, chunk[w]);
      });
      tile.chunks[slot_ + (KMajor ? Tile::slot(row_offset(i)) : Tile::slot(i % height, i / height * vecs_at_once))] =
          chunk;
    });
  }

 private:
  // A thread needs a whole word of rows to transpose, so a small tile leaves some waves idle.
  static constexpr int threads = lesser(BlockThreads, Rows* Vecs / per_word<T>);
  static ROOK_DEVICE bool is_idle() { return threads < BlockThreads && thread_index() >= threads; }

  static constexpr int share = Rows * Vecs / threads;  // vecs for each thread
  static constexpr int chunk_words = vec_length / per_word<T>;
  // Where rows are adjacent in memory, a thread reads blocks of `height` rows and one vec, and transposes them.
  static constexpr int height = lesser(lesser(share, vec_length), 4);
  static constexpr int rows_at_once = threads / Vecs, vecs_at_once = threads * height / Rows;
  static_assert(Rows * Vecs % threads == 0 && Vecs % 4 == 0 && rows_at_once % 8 == 0);
  static_assert(height >= per_word<T> && threads * height % Rows == 0);

  static constexpr int adjacent = Quads ? 4 : 1;
  static_assert(!Quads || (sizeof(T) == 4 && height == 4));

  // Of a thread's later vecs along k, from its first.
  static ROOK_DEVICE int row_offset(int i) { return i / adjacent * adjacent * rows_at_once + i % adjacent; }

  struct ThreadStart {
    int row, vec;
  };

  // Eight lanes take four vecs of two rows, which is what the padding suits:    row 0    0 1 2 3   8  9 10 11
  //                                                                             row 1    4 5 6 7  12 13 14 15
  static ROOK_DEVICE ThreadStart place_along_k() {
    const unsigned t = opaque(threadIdx.x), pair = t / (2 * Vecs), in_pair = t % (2 * Vecs);
    return {static_cast<int>(pair * 2 + t / 4 % 2) * adjacent, static_cast<int>(in_pair / 8 * 4 + t % 4)};
  }
  static ROOK_DEVICE ThreadStart place_along_rows() {
    const unsigned t = opaque(threadIdx.x);
    return {static_cast<int>(t % (Rows / height)) * height, static_cast<int>(t / (Rows / height))};
  }

  // valid(rows, k) tells how many elements exist of the vec at that offset from the thread's first.
  template <bool KMajor, Unit Access> ROOK_DEVICE void read(auto valid) {
    if (is_idle()) return;
    const Size step = factor_.matrix.step;
    if constexpr (KMajor) {
      repeat<share>([&](int i) {
        keep<vec_length>(i, load_vec<vec_length, Access>(next_ + row_offset(i) * step, valid(row_offset(i), 0)));
      });
    } else {
      repeat<share / height * vec_length>([&](int i) {
        const int along = i / vec_length * vecs_at_once * vec_length + i % vec_length;
        keep<height>(i, load_vec<height, Access>(next_ + along * step, valid(0, along)));
      });
    }
    next_ = opaque(next_ + depth * (KMajor ? 1 : step));
  }

  template <int Length> ROOK_DEVICE void keep(int index, const Words<T, Length>& vec) {
    repeat<Length / per_word<T>>([&](int w) { words_[index * (Length / per_word<T>)+w] = vec[w]; });
  }

  // Word `w` along k, for one row of a block.
  ROOK_DEVICE Word<T> transposed(int block, int row, int w) const {
    return word_along_k<T>(row, w,
                           [&](int k) { return words_[((block * vec_length + k) * height + row) / per_word<T>]; });
  }

  const Factor& factor_;
  const T* next_;
  int slot_, rows_;
  unsigned alignment_;
  Word<T> words_[share * chunk_words];
};

}  // namespace rook
