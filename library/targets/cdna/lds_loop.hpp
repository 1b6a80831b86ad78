// CDNA4's mainloop for narrow types. Loads go straight into two stages of LDS, and hold no registers, which leaves room
// for the largest tile. A factor whose rows are adjacent is transposed as it is read from there.
//
// Each pass has one barrier, and a fixed sequence of slots with one multiply each:
//   multiply    round 1 of the last step          round 0 of this step
//   LDS       | read round 0                      read round 1              | is the barrier
//   memory      load the next step
#pragma once

#include "arch/amd/mfma.hpp"
#include "kernels/gemm/mainloop/load.hpp"
#include "targets/amd/pipelined.hpp"

namespace rook::cdna {

// One step of a factor, as lines that are contiguous in memory: rows if it is k-major, and otherwise columns. The lines
// that LDS serves at once lie in different segments, and the padding between those keeps them in different banks:
//   k-major     row 0, 16, 32 ... pad | row 1, 17, 33 ... pad | ...
//   mn-major    k 0, 4, 16, 20 ... pad | k 1, 5, 17, 21 ... pad | ...    for 16 bits
template <class T, int Rows, bool KMajor> struct SegmentedTile {
  static constexpr int size = sizeof(T), vec_length = 16 / size, half = vec_length / 2;
  static constexpr int line_bytes = KMajor ? 128 : Rows * size, segments = KMajor ? 16 : vec_length;
  static constexpr int segment_vecs = Rows * 8 / segments,
                       pitch = 16 * segment_vecs + 512 / segments / (KMajor ? 1 : 2);
  static_assert(segment_vecs % 64 == 0);  // since a wave fills consecutive bytes

  struct Place {
    int row, k;
  };

  // Of the vec with that number, counted through all segments.
  static ROOK_DEVICE Place place_of(unsigned vec) {
    constexpr int line_vecs = line_bytes / 16;
    const int segment = vec / segment_vecs, line = vec % segment_vecs / line_vecs, along = vec % line_vecs * vec_length;
    if constexpr (KMajor) return {line * 16 + segment, along};
    return {along, (line / 2 * 4 + segment / half * 2 + line % 2) * half + segment % half};
  }
  static ROOK_DEVICE unsigned offset_of(unsigned vec) { return vec / segment_vecs * pitch + vec % segment_vecs * 16; }

  // Where a lane starts to read the 16 rows from `row` on.
  static ROOK_DEVICE unsigned first_read(unsigned row, unsigned lane) {
    if constexpr (KMajor) return lane % 16 * pitch + row / 16 * line_bytes + lane / 16 * 16;
    constexpr int abreast = 16 / half;
    return lane % 32 / abreast * pitch + lane / 32 * 2 * line_bytes + (row + lane % abreast * half) * size;
  }

  static ROOK_DEVICE Wide read(const std::byte* mine, int instruction, int round) {
    if constexpr (KMajor) return *reinterpret_cast<const Wide*>(mine + instruction * line_bytes + round * 64);
    mine += instruction * 16 * size + round * 4 * line_bytes;
    return bits_as<Wide>(Vec<Loaded<8>, 2>{read_transposed<T>(mine), read_transposed<T>(mine + line_bytes)});
  }
};

// Moves one factor's steps into LDS.
template <class T, int Rows, int Threads, bool KMajor> class LdsLoader {
 public:
  using Tile = SegmentedTile<T, Rows, KMajor>;
  static constexpr int loads = Rows * 8 / Threads;

  ROOK_DEVICE LdsLoader(const amd::Source<T>& source, int wave) : source_(source), wave_(wave) {
    const auto address = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(source.first));
    is_aligned = (address | source.pitch | (KMajor ? 0 : source.rows * Tile::size)) % 16 == 0;
    const unsigned thread = amd::this_thread();
    repeat<loads>([&](int i) {
      const auto [row, k] = Tile::place_of(i * Threads + thread);
      offsets_[i] = materialized(offset_of(lesser(row, greater(0, source.rows - (KMajor ? 1 : Tile::vec_length))), k));
    });
  }

  ROOK_DEVICE void load(int i, int step, bool exists, std::byte* tile) const {
    const Buffer buffer{source_.at_step(step, 128, KMajor), exists && is_aligned};
    buffer.load_to_lds(offsets_[i], tile + Tile::offset_of(i * Threads + wave_ * 64));
  }

  // Once the loads have ended, this brings what they could not: a short step, or a misaligned member of a batch.
  ROOK_DEVICE void complete(int step, int k_left, std::byte* tile) const {
    if (is_aligned && k_left == 128 / Tile::size) return;
    ROOK_NO_UNROLL
    for (unsigned vec = amd::this_thread(); vec < Rows * 8; vec += Threads) {
      const auto [row, k] = Tile::place_of(vec);
      const int valid = row < source_.rows && k < k_left ? (KMajor ? k_left - k : source_.rows - row) : 0;
      const std::byte* first = source_.at_step(step, 128, KMajor) + offset_of(row, k);
      *reinterpret_cast<Wide*>(tile + Tile::offset_of(vec)) =
          valid >= Tile::vec_length
              ? load_bytes<16>(first)
              : load_vec<Tile::vec_length, Unit::element>(reinterpret_cast<const T*>(first), valid);
    }
  }

  bool is_aligned;

 private:
  ROOK_DEVICE int offset_of(int row, int k) const {
    return KMajor ? row * source_.pitch + k * Tile::size : k * source_.pitch + row * Tile::size;
  }

  amd::Source<T> source_;
  int wave_;
  int offsets_[loads];
};

template <class T, amd::PipelinedShape Shape> struct LdsLoop : amd::LoopBase<T, Mfma<T>, Shape> {
  using Base = amd::LoopBase<T, Mfma<T>, Shape>;
  using Base::down, Base::across, Base::threads;
  using Accumulators = typename Base::Accumulators;
  static constexpr const char* name = "direct_to_lds";

  static constexpr int a_bytes = Shape.m * 128 + 512, stage_bytes = a_bytes + Shape.n * 128 + 512;
  struct Shared {
    alignas(16) std::byte stages[2 * stage_bytes];
  };

  // The multiplies take a as their A, so a lane has four adjacent rows of one column. For 16-bit results, lanes that
  // are 16 apart trade the sums of two instructions, and end with eight.
  struct Tile {
    using Element = T;
    using Sum = Arithmetic<T>;
    static constexpr int lanes = 64, rows = 16 * down, columns = 16 * across, count = 4 * down * across;
    static constexpr int vector_width = 4 * sizeof(T);

    ROOK_DEVICE explicit Tile(const Accumulators& all) {
      repeat<count>([&](int i) { accumulators[i] = all.get(i / 4 % down, i / 4 / down, i % 4); });
      if constexpr (sizeof(T) == 2) {
        repeat<count / 2>(
            [&](int i) { trade_rows(accumulators[i / 4 * 8 + i % 4], accumulators[i / 4 * 8 + i % 4 + 4]); });
      }
    }

    static ROOK_DEVICE constexpr int row(int lane, int i) {
      const int first = sizeof(T) == 2 ? lane / 32 * 8 + lane / 16 % 2 * 16 : lane / 16 * 4;
      return first + i % (4 * down) / vector_width * 4 * vector_width + i % vector_width;
    }
    static ROOK_DEVICE constexpr int column(int lane, int i) { return i / 4 / down * 16 + lane % 16; }

    Sum accumulators[count];
  };

  static void describe(amd::PipelinedConfig& config) {
    config.needs_alignment = true;
    config.costs = &Tuning::lds_mainloop;
  }

  static ROOK_DEVICE void accumulate(const amd::Steps<T>& steps, Accumulators& sums) {
    steps.with_layouts([&]<bool KMajorA, bool KMajorB>() { mainloop<KMajorA, KMajorB>(steps, sums); });
  }

  template <bool KMajorA, bool KMajorB>
  static ROOK_DEVICE void mainloop(const amd::Steps<T>& steps, Accumulators& sums) {
    using LoaderA = LdsLoader<T, Shape.m, threads, KMajorA>;
    using LoaderB = LdsLoader<T, Shape.n, threads, KMajorB>;
    const LoaderA a(steps.a, Base::wave());
    const LoaderB b(steps.b, Base::wave());
    const unsigned a_offset = materialized(LoaderA::Tile::first_read(Base::first_row(), Base::lane()));
    const unsigned b_offset = materialized(a_bytes + LoaderB::Tile::first_read(Base::first_column(), Base::lane()));
    constexpr int loads = LoaderA::loads + LoaderB::loads, reads = down + across, slots = down * across;
    const auto load = [&](int i, int step, bool exists, std::byte* stage) {
      i < LoaderA::loads ? a.load(i, step, exists, stage) : b.load(i - LoaderA::loads, step, exists, stage + a_bytes);
    };
    Wide x[2][down] = {}, y[2][across] = {};  // the first pass has no last step, and adds zeros
    const auto multiply = [&](int round, int slot) {
      auto& sum = sums.parts[0][slot / down][slot % down];
      sum = Mfma<T>::add(y[round][slot / down], x[round][slot % down], sum);
    };

    // `restrict` tells the compiler that the reads need not wait for the loads.
    const auto pass = [&](const std::byte* __restrict__ full, std::byte* __restrict__ free, int next, bool exists) {
      const std::byte *my_a = full + a_offset, *my_b = full + b_offset;
      repeat_in_full<2 * slots>([&](int slot) {
        const int round = slot / slots;
        const auto read = [&](int i) {
          if (i < down) x[round][i] = LoaderA::Tile::read(my_a, i, round);
          if (i >= down) y[round][i - down] = LoaderB::Tile::read(my_b, i - down, round);
        };
        const auto load_next = [&](int i) { load(i, next, exists, free); };
        multiply(1 - round, slot % slots);
        keep_order();
        if (slot == 0) next = pinned(next);
        amd::spread<reads, 0, slots * 3 / 4>(slot % slots, read);
        amd::spread<loads, 1, slots>(slot, load_next);
        keep_order();
      });
    };

    std::byte* const stages = shared_memory<Shared>().stages;
    int step = steps.last, next = steps.second, k_left = steps.last_k, stage = 0;
    bool is_incomplete = true;
    synchronize_shared();  // the last item may still be reading
    repeat<loads>([&](int i) { load(i, step, k_left == Base::tile_k, stages); });
    sums.keep_whole();  // so that they are cleared while the loads are in flight
    ROOK_NO_UNROLL
    for (int unloaded = steps.last; unloaded >= 0; --unloaded) {
      await_loads();
      if (is_incomplete) [[unlikely]] {
        a.complete(step, k_left, stages + stage);
        b.complete(step, k_left, stages + stage + a_bytes);
        is_incomplete = !a.is_aligned || !b.is_aligned;
      }
      synchronize_shared();
      pass(stages + stage, stages + (stage_bytes - stage), next, unloaded > 0);
      stage = stage_bytes - stage;
      step = next;
      next = steps.after(next);
      k_left = Base::tile_k;
    }
    repeat<slots>([&](int slot) { multiply(1, slot); });
    await_loads();
  }
};

}  // namespace rook::cdna
