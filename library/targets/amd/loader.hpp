// Moves the steps of one factor from memory, through registers, to LDS.
#pragma once

#include <bit>
#include <functional>

#include "targets/amd/loop_base.hpp"

namespace rook::amd {

// One step of `Rows` rows in LDS, in pieces along k. It has no padding, and no access to it has a bank conflict.
//
// Rows lie in the order of the instructions, which take every `width`th one, so that a lane ends with that many
// adjacent results. A row's pieces are swizzled by its lane:
//   position 0    row 0            pieces 0 1 2 3 ...
//   position 1    row width        pieces 1 0 3 2 ...
//   position 16   row 1            pieces 0 1 2 3 ...
template <class T, int Rows, int Threads, int MostWidth, int StepBytes, int PieceBytes> struct LdsTile {
  using Piece = Loaded<PieceBytes>;
  static constexpr int bank_bytes = 128;  // that LDS serves at once
  static constexpr int rows = Rows, threads = Threads, step_bytes = StepBytes, step_pieces = StepBytes / PieceBytes;
  static constexpr int positions = greater<int>(std::bit_ceil(unsigned{Rows}), Threads * 16 / StepBytes);
  // Where rows are adjacent in memory, a thread loads this many at once.
  static constexpr int tall = lesser<int>(16 / sizeof(T), step_pieces* positions / Threads);
  static constexpr int width = lesser(tall, MostWidth);

  static ROOK_DEVICE unsigned row_at(unsigned position) {
    return (position / (16 * width) * 16 + position % 16) * width + position / 16 % width;
  }
  static ROOK_DEVICE unsigned position_of(unsigned row) {
    return (row / (16 * width) * width + row % width) * 16 + row / width % 16;
  }
  static ROOK_DEVICE unsigned offset_of(unsigned position, unsigned piece) {
    return position * StepBytes + (piece ^ position / (bank_bytes / StepBytes) % step_pieces) * PieceBytes;
  }
  ROOK_DEVICE Piece& at(unsigned offset) { return *reinterpret_cast<Piece*>(bytes + offset); }

  alignas(16) std::byte bytes[positions * StepBytes];
};

// No load is ever masked. Past the last row or k, a thread loads the last 16 bytes that exist instead. Rows may then be
// wrong, since they are never stored. Elements along k that came twice become zero, which only load_last() sees to.
ROOK_DEVICE int overhang(int first, int length, int end) { return greater(0, first + length - end); }

// A piece that starts `first_byte` into a row's step.
template <class T, class Piece> ROOK_DEVICE Piece conjugated(Piece piece, int first_byte, std::uint32_t sign) {
  repeat<sizeof(Piece) / 4>([&](int w) {
    if (is_complex<T> && (first_byte + 4 * w + 4) % sizeof(T) == 0) piece[w] ^= sign;
  });
  return piece;
}

// The lower or upper 16 bits of two words.
ROOK_DEVICE std::uint32_t joined(std::uint32_t first, std::uint32_t second, int half) {
  return permuted(second, first, half == 0 ? 0x05040100 : 0x07060302);
}

// For a factor whose k is contiguous. A thread takes 16 bytes of several rows.
template <class T, class Tile> class KMajorLoader {
  using Piece = typename Tile::Piece;
  static constexpr int abreast = Tile::step_bytes / 16, rows_at_once = Tile::threads / abreast;
  static constexpr int halves = 16 / sizeof(Piece);

 public:
  static constexpr int loads = divide_up(Tile::rows, rows_at_once), writes = halves * loads;

  ROOK_DEVICE KMajorLoader(const Source<T>& source, unsigned thread) : source_(source), along_(thread % abreast * 16) {
    repeat<halves>(
        [&](int half) { places_[half] = Tile::offset_of(thread / abreast, thread % abreast * halves + half); });
    repeat<loads>([&](int i) {
      const int row = static_cast<int>(Tile::row_at(thread / abreast + i * rows_at_once));
      offsets_[i] = lesser(row, source.rows - 1) * source.pitch + along_;
    });
  }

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
    const Piece piece = bits_as<Vec<Piece, halves>>(held_[write / halves])[write % halves];
    pieces_[write] = inspect(conjugated<T>(piece, write * sizeof(Piece), source_.sign));
  }

  ROOK_DEVICE void write(int i, Tile& tile) {
    tile.at(places_[i % halves] + i / halves * rows_at_once * Tile::step_bytes) = pieces_[i];
  }

  // Once all pieces are prepared.
  ROOK_DEVICE void load(int i, int step, bool exists) {
    held_[i] = Buffer{base_of(step), exists}.load<16>(offsets_[i], 0);
  }

 private:
  ROOK_DEVICE const std::byte* base_of(int step) const { return source_.at_step(step, Tile::step_bytes, true); }

  Source<T> source_;
  int along_;
  unsigned places_[halves];
  int offsets_[loads];
  Loaded<16> held_[loads];
  Piece pieces_[writes];
};

// For a factor whose rows are adjacent. A thread takes patches of `tall` rows and one piece, and turns them.
template <class T, class Tile> class MnMajorLoader {
  using Piece = typename Tile::Piece;
  static constexpr int size = sizeof(T), tall = Tile::tall, load_bytes_each = tall * size, vec_length = 16 / size;
  static constexpr int piece_bytes = sizeof(Piece), deep = divide_up(piece_bytes, size);
  static constexpr int halves = divide_up(size, piece_bytes);  // a double complex may have two pieces
  static constexpr int depths = Tile::step_pieces / halves;
  static constexpr int abreast = greater(1, Tile::bank_bytes / piece_bytes * Tile::width / tall);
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
    const int patch = write / (tall * halves), i = write / halves % tall, half = write % halves;
    const auto* const mine = held_ + patch * deep;
    Piece piece;
    repeat<piece_bytes / 4>([&](int w) {
      if constexpr (size >= 4) {
        constexpr int words = size / 4;
        piece[w] = mine[w / words][i * words + half * piece_bytes / 4 + w % words];
        if constexpr (size == 4) piece[w] = materialized(piece[w]);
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
    pieces_[write] = materialized(inspect(conjugated<T>(piece, half * piece_bytes, source_.sign)));
  }

  ROOK_DEVICE void write(int i, Tile& tile) {
    const unsigned places = places_[i / sharing] = materialized(places_[i / sharing]);
    tile.at(sharing == 1 ? places : places >> i % 2 * 16 & 0xffff) = pieces_[i];
  }

  ROOK_DEVICE void load(int i, int step, bool exists) {
    held_[i] = Buffer{base_of(step), exists}.load<load_bytes_each>(offsets_[i / deep], i % deep * source_.pitch);
  }

 private:
  ROOK_DEVICE const std::byte* base_of(int step) const {
    return source_.at_step(step, Tile::step_bytes, false) - margin;
  }

  Source<T> source_;
  int k_;
  // Two places share a register, where there are many and the vector unit has time to take them apart.
  static constexpr int sharing = size < 4 && piece_bytes == 8 && writes >= 8 ? 2 : 1;
  unsigned places_[writes / sharing] = {};
  int offsets_[patches];
  Loaded<load_bytes_each> held_[loads];
  Piece pieces_[writes];
};

template <class T, class Tile, bool KMajor>
using Loader = std::conditional_t<KMajor, KMajorLoader<T, Tile>, MnMajorLoader<T, Tile>>;

// Moves all that a loader holds to LDS.
template <class AnyLoader, class Inspect = std::identity>
ROOK_DEVICE void write_all(AnyLoader& loader, auto& tile, Inspect&& inspect = {}) {
  repeat_in_full<AnyLoader::writes>([&](int i) {
    loader.prepare(i, inspect);
    loader.write(i, tile);
  });
}

}  // namespace rook::amd
