// Moves the steps of one factor from memory, through registers, to LDS.
#pragma once

#include <bit>

#include "arch/amd/buffer.hpp"

namespace rook::cdna {

inline constexpr int step_bytes = 128, step_pieces = 16;

// Eight bytes along k: what a lane gives to one MFMA.
using Piece = Vec<std::uint32_t, 2>;

// One step of `Rows` rows in LDS. It has no padding, and no access to it has a bank conflict.
//
// Rows lie in the order of the instructions, which take every `Width`th one, so that a lane ends with that many
// adjacent results. A row's pieces are swizzled by its lane:
//   position 0    row 0            pieces 0 1 2 3 ...
//   position 1    row Width        pieces 1 0 3 2 ...
//   position 16   row 1            pieces 0 1 2 3 ...
template <class T, int Rows, int Threads, int MostWidth> struct LdsTile {
  static constexpr int rows = Rows, threads = Threads;
  static constexpr int positions = greater<int>(std::bit_ceil(unsigned{Rows}), Threads / 8);
  // Where rows are adjacent in memory, a thread loads this many at once.
  static constexpr int tall = lesser<int>(16 / sizeof(T), positions* step_pieces / Threads);
  static constexpr int width = lesser(tall, MostWidth);

  static ROOK_DEVICE unsigned row_at(unsigned position) {
    return (position / (16 * width) * 16 + position % 16) * width + position / 16 % width;
  }
  static ROOK_DEVICE unsigned position_of(unsigned row) {
    return (row / (16 * width) * width + row % width) * 16 + row / width % 16;
  }
  static ROOK_DEVICE unsigned offset_of(unsigned position, unsigned piece) {
    return position * step_bytes + (piece ^ position % 16) * unsigned{sizeof(Piece)};
  }
  ROOK_DEVICE Piece& at(unsigned offset) { return *reinterpret_cast<Piece*>(bytes + offset); }

  alignas(16) std::byte bytes[positions * step_bytes];
};

// A factor's part in one work item. All of it is the same in every lane.
template <class T> struct Source {
  const std::byte* first;  // the tile's first row, at the item's first k
  int pitch;               // the bytes of the leading dimension
  int rows;                // that exist from there on, up to the tile's
  std::uint32_t sign;      // that conjugation flips
};

// No load is ever masked. Past the last row or k, a thread loads the last 16 bytes that exist instead. Rows may then be
// wrong, since they are never stored. Elements along k that came twice become zero, which only load_last() sees to.
ROOK_DEVICE int overhang(int first, int length, int end) { return greater(0, first + length - end); }

template <class T> ROOK_DEVICE Piece conjugated(Piece piece, bool ends_a_number, std::uint32_t sign) {
  if (is_complex<T> && ends_a_number) piece[1] ^= sign;
  return piece;
}

// The lower or upper 16 bits of two words.
ROOK_DEVICE std::uint32_t joined(std::uint32_t first, std::uint32_t second, int half) {
  return permuted(second, first, half == 0 ? 0x05040100 : 0x07060302);
}

// For a factor whose k is contiguous. Eight threads take a row.
template <class T, class Tile> class KMajorLoader {
  static constexpr int rows_at_once = Tile::threads / 8;

 public:
  static constexpr int loads = divide_up(Tile::rows, rows_at_once), writes = 2 * loads;

  ROOK_DEVICE KMajorLoader(const Source<T>& source, unsigned thread) : source_(source), along_(thread % 8 * 16) {
    repeat<2>([&](int half) { places_[half] = Tile::offset_of(thread / 8, thread % 8 * 2 + half); });
    repeat<loads>([&](int i) {
      const int row = static_cast<int>(Tile::row_at(thread / 8 + i * rows_at_once));
      offsets_[i] = lesser(row, source.rows - 1) * source.pitch + along_;
    });
  }

  ROOK_DEVICE const std::byte* base_of(int step) const { return source_.first + Size{step} * step_bytes; }

  ROOK_DEVICE void load_last(int step, int k_left) {
    const int repeated = overhang(along_, 16, k_left * int{sizeof(T)});
    repeat<loads>([&](int i) { held_[i] = load_bytes<16>(base_of(step) + (offsets_[i] - repeated)); });
    repeat<4>([&](int w) {
      const auto mask = static_cast<std::uint32_t>(~std::uint64_t{0} << 8 * lesser(overhang(repeated, 0, 4 * w), 4));
      repeat<loads>([&](int i) { held_[i][w] &= mask; });
    });
  }

  // Makes the piece for one of the writes.
  ROOK_DEVICE void prepare(int write, auto&& inspect) {
    const int i = write / 2, half = write % 2;
    const Piece piece{held_[i][2 * half], held_[i][2 * half + 1]};
    pieces_[write] = inspect(conjugated<T>(piece, sizeof(T) == 8 || half == 1, source_.sign));
  }

  ROOK_DEVICE void write(int i, Tile& tile) {
    tile.at(places_[i % 2] + i / 2 * rows_at_once * step_bytes) = pieces_[i];
  }

  // Once all pieces are prepared.
  ROOK_DEVICE void load(int i, const Buffer& step) { held_[i] = step.load<16>(offsets_[i], 0); }

 private:
  Source<T> source_;
  int along_;
  unsigned places_[2];
  int offsets_[loads];
  Loaded<16> held_[loads];
  Piece pieces_[writes];
};

// For a factor whose rows are adjacent. A thread takes patches of `tall` rows and one piece, and turns them.
template <class T, class Tile> class MnMajorLoader {
  static constexpr int size = sizeof(T), tall = Tile::tall, load_bytes_each = tall * size, vec_length = 16 / size;
  static constexpr int deep = divide_up(8, size), halves = divide_up(size, 8);  // a double complex has two pieces
  static constexpr int depths = step_pieces / halves, abreast = 16 * Tile::width / tall;
  static constexpr int rows_at_once = Tile::threads / depths * tall, patches = divide_up(Tile::rows, rows_at_once);
  static constexpr int margin = 16;  // keeps offsets positive where a load starts before the tile

 public:
  static constexpr int loads = patches * deep, writes = patches * tall * halves;

  ROOK_DEVICE MnMajorLoader(const Source<T>& source, unsigned thread)
      : source_(source), k_(static_cast<int>(thread / abreast % depths) * deep) {
    const unsigned first_row = (thread / (abreast * depths) * abreast + thread % abreast) * tall;
    repeat<patches>([&](int patch) {
      const int row = static_cast<int>(first_row) + patch * rows_at_once, back = overhang(row, tall, source.rows);
      offsets_[patch] = materialized(margin + (row - back) * size + k_ * source.pitch);
      repeat<tall * halves>([&](int i) {
        const unsigned position = Tile::position_of(row + static_cast<unsigned>(i / halves - back) % tall);
        const int write = patch * tall * halves + i;
        places_[write / sharing] |= Tile::offset_of(position, k_ / deep * halves + i % halves) << write % sharing * 16;
      });
    });
  }

  ROOK_DEVICE const std::byte* base_of(int step) const {
    return source_.first - margin + Size{step} * (step_bytes / size) * source_.pitch;
  }

  ROOK_DEVICE void load_last(int step, int k_left) {
    const int repeated = overhang(k_ - k_ % vec_length, vec_length, k_left);
    repeat<loads>([&](int i) {
      held_[i] =
          load_bytes<load_bytes_each>(base_of(step) + (offsets_[i / deep] + (i % deep - repeated) * source_.pitch));
    });
    repeat<loads>([&](int i) {
      const std::uint32_t mask = k_ % vec_length + i % deep < repeated ? 0 : ~0U;
      repeat<divide_up(load_bytes_each, 4)>([&](int w) { held_[i][w] &= mask; });
    });
  }

  ROOK_DEVICE void prepare(int write, auto&& inspect) {
    const int patch = write / (tall * halves), i = write % (tall * halves);
    const auto* const mine = held_ + patch * deep;
    Piece piece;
    repeat<2>([&](int w) {
      if constexpr (size >= 8) {
        piece[w] = mine[0][2 * i + w];
      } else if constexpr (size == 4) {
        piece[w] = materialized(mine[w][i]);
      } else if constexpr (size == 2) {
        piece[w] = joined(mine[2 * w][i / 2], mine[2 * w + 1][i / 2], i % 2);
      } else {
        // First two k of two rows, which the next piece needs too.
        const auto two = [&](int k) {
          return permuted(mine[k + 1][i / 4], mine[k][i / 4], i / 2 % 2 == 0 ? 0x05010400 : 0x07030602);
        };
        piece[w] = joined(two(4 * w), two(4 * w + 2), i % 2);
      }
    });
    pieces_[write] = materialized(inspect(conjugated<T>(piece, i % halves == halves - 1, source_.sign)));
  }

  ROOK_DEVICE void write(int i, Tile& tile) {
    const unsigned places = places_[i / sharing] = materialized(places_[i / sharing]);
    tile.at(sharing == 1 ? places : places >> i % 2 * 16 & 0xffff) = pieces_[i];
  }

  ROOK_DEVICE void load(int i, const Buffer& step) {
    held_[i] = step.load<load_bytes_each>(offsets_[i / deep], i % deep * source_.pitch);
  }

 private:
  Source<T> source_;
  int k_;
  // Two places share a register, where the vector unit has time to take them apart.
  static constexpr int sharing = size < 4 && writes >= 8 ? 2 : 1;
  unsigned places_[writes / sharing] = {};
  int offsets_[patches];
  Loaded<load_bytes_each> held_[loads];
  Piece pieces_[writes];
};

template <class T, class Tile, bool KMajor>
using Loader = std::conditional_t<KMajor, KMajorLoader<T, Tile>, MnMajorLoader<T, Tile>>;

}  // namespace rook::cdna
