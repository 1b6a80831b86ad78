// CDNA's mainloop. LDS holds one step, of 128 bytes along k, and the next waits in registers.
//
// A step is a fixed sequence of slots. Each has one multiply, and its share of the other work, which thus runs beside
// the matrix unit. Fragments are read one round ahead, so LDS is free for the next step while the last round runs:
//   multiply    round 0   round 1   round 2           round 3
//   LDS         read 1    read 2    read 3   | write the next step |   read its 0        | is a barrier
//   memory                                     load the one after
#pragma once

#include "arch/amd/mfma.hpp"
#include "targets/amd/loader.hpp"
#include "targets/amd/pipelined.hpp"
#include "targets/cdna/subnormals.hpp"

namespace rook::cdna {

using amd::spread, amd::this_thread;

template <class T, amd::PipelinedShape Shape> struct WovenLoop : amd::LoopBase<T, MfmaFor<T>, Shape> {
  using Base = amd::LoopBase<T, MfmaFor<T>, Shape>;
  using Base::down, Base::across, Base::waves, Base::threads;
  using Accumulators = typename Base::Accumulators;
  using Steps = amd::Steps<T>;
  using RealMfma = Mfma<std::conditional_t<is_complex<T>, Real<T>, T>>;
  static constexpr const char* name = "woven";
  static constexpr int step_bytes = 128;

  // A lane gives one piece to an MFMA. CDNA4 takes two of a narrow type, for which the largest tiles of earlier chips
  // have no registers.
  using Piece = Loaded<8>;
  static constexpr int pieces = sizeof(T) == 16 || (sizeof(T) < 4 && Shape.on.last == 4) ? 2 : 1;
  static constexpr int rounds = 4 / pieces, round_slots = down * across;
  using Fragment = Vec<Piece, pieces>;

  using TileA = amd::LdsTile<T, Shape.m, threads, lesser(4, down & -down), step_bytes, sizeof(Piece)>;
  using TileB = amd::LdsTile<T, Shape.n, threads, 1, step_bytes, sizeof(Piece)>;
  struct Shared {
    TileA a;
    TileB b;
  };
  using Tile = amd::InterleavedTile<Base, TileA::width, TileB::width>;

  static void describe(amd::PipelinedConfig& config) {
    config.least_m = TileA::tall;
    config.least_n = TileB::tall;
  }

  static ROOK_DEVICE void accumulate(const Steps& steps, Accumulators& sums) {
    SubnormalGuard<T> guards[2];
    if constexpr (std::is_same_v<T, Half>) {
      if (flushes<T>()) choose_scales(steps, guards);
    }
    steps.with_layouts([&]<bool KMajorA, bool KMajorB>() { mainloop<KMajorA, KMajorB>(steps, guards, sums); });
    if constexpr (sizeof(T) == 2) {
      if (!flushes<T>()) return;
      if (any_in_block(guards[0].has_failed() || guards[1].has_failed() ? 1 : 0) != 0)
        return sum_in_floats(steps, sums);
      const float undo = (guards[0].scales ? 1 / guards[0].factor : 1) * (guards[1].scales ? 1 / guards[1].factor : 1);
      repeat<4 * round_slots>([&](int i) { sums.parts[0][i / 4 / down][i / 4 % down][i % 4] *= undo; });
    }
  }

  // Where a lane finds its fragments.
  struct Reader {
    ROOK_DEVICE Reader() {
      const unsigned lane = Base::lane(), a_start = Base::first_row();
      to_b = (Base::first_column() - a_start) * step_bytes;
      repeat<4>([&](int i) {
        const unsigned piece = sizeof(T) == 16 ? i / 2 * 8 + lane / 16 * 2 + i % 2 : i * 4 + lane / 16;
        offsets[i] = materialized(TileA::offset_of(a_start + lane % 16, piece));
      });
    }

    // b's come first, since the first multiplies need them all.
    ROOK_DEVICE void read(int round, int index, Fragment (&x)[down], Fragment (&y)[across]) {
      auto& shared = shared_memory<Shared>();
      repeat<pieces>([&](int p) {
        unsigned& offset = offsets[round * pieces + p];
        if (index == 0 && sizeof(T) < 4) offset = materialized(offset);  // so that b's offsets hold no registers
        if (index < across) y[index][p] = shared.b.at(offset + to_b + index * 16 * step_bytes);
        if (index >= across) x[index - across][p] = shared.a.at(offset + (index - across) * 16 * step_bytes);
      });
    }

    unsigned offsets[4];  // in a, for each piece of a step
    unsigned to_b;
  };

  template <bool KMajorA, bool KMajorB>
  static ROOK_DEVICE void mainloop(const Steps& steps, SubnormalGuard<T> (&guards)[2], Accumulators& sums) {
    auto& shared = shared_memory<Shared>();
    amd::Loader<T, TileA, KMajorA> a(steps.a, this_thread());
    amd::Loader<T, TileB, KMajorB> b(steps.b, this_thread());
    constexpr int a_writes = decltype(a)::writes, writes = a_writes + decltype(b)::writes;
    constexpr int a_loads = decltype(a)::loads, loads = a_loads + decltype(b)::loads, reads = down + across;
    int step = steps.second, unloaded = steps.last;
    const auto prepare = [&](int i) { i < a_writes ? a.prepare(i, guards[0]) : b.prepare(i - a_writes, guards[1]); };
    const auto write = [&](int i) { i < a_writes ? a.write(i, shared.a) : b.write(i - a_writes, shared.b); };
    const auto load = [&](int i) {
      i < a_loads ? a.load(i, step, unloaded > 0) : b.load(i - a_loads, step, unloaded > 0);
    };
    a.load_last(steps.last, steps.last_k);
    b.load_last(steps.last, steps.last_k);
    if constexpr (round_slots <= 16) sums.keep_whole();  // so that they are cleared while the loads are in flight
    repeat_in_full<writes>(prepare);
    repeat<loads>(load);
    synchronize_shared();  // the last item may still be reading
    repeat<writes>(write);
    Reader reader;
    Fragment x[2][down], y[2][across];
    synchronize_shared();
    repeat<reads>([&](int i) { reader.read(0, i, x[0], y[0]); });

    // The times of things in a step, which were chosen in the model.
    constexpr int last_round = (rounds - 1) * round_slots, end = last_round + round_slots;
    constexpr int opens = last_round - round_slots + round_slots * 7 / 16, closes = last_round + round_slots * 10 / 16;
    constexpr int written = greater(opens + 1, closes - round_slots / 8);
    // Turning narrow patches keeps the vector unit busy, so large tiles start on that sooner.
    constexpr bool prepares_early = sizeof(T) < 4 && round_slots >= 16;
    constexpr int prepares = prepares_early ? greater(0, opens - round_slots * (waves == 8 ? 5 : 2) / 4) : opens;
    constexpr int prepared = prepares_early ? last_round - (waves == 8 ? round_slots / 4 : 0) : written;
    ROOK_NO_UNROLL
    do {
      step = steps.after(step);
      --unloaded;
      repeat_in_full<end>([&](int slot) {
        const int round = slot / round_slots, i = slot % round_slots / across, j = slot % across,
                  next = (round + 1) % rounds;
        const auto read = [&](int index) { reader.read(next, index, x[next % 2], y[next % 2]); };
        multiply(x[round % 2][i], y[round % 2][j], sums, i, j);
        if (next > 0) spread<reads, 0, greater(1, round_slots * 6 / 16)>(slot % round_slots, read);
        spread<writes, prepares, prepared>(slot, prepare);
        if (slot == opens) synchronize_shared();
        spread<writes, opens, written>(slot, write);
        if (slot == closes) synchronize_shared();
        spread<reads, closes, closes + greater(1, round_slots / 4)>(slot, read);
        spread<loads, greater(prepared, last_round), end>(slot, load);
        keep_order();
      });
    } while (unloaded >= 0);
  }

  static ROOK_DEVICE void multiply(const Fragment& a, const Fragment& b, Accumulators& sums, int i, int j) {
    auto& first = sums.parts[0][j][i];
    if constexpr (is_complex<T>) {
      auto& second = sums.parts[1][j][i];
      const T x = bits_as<T>(a), y = bits_as<T>(b);
      first = RealMfma::add(x.re, y.re, first);
      second = RealMfma::add(x.re, y.im, second);
      first = RealMfma::add(negated_if(true, x.im), y.im, first);
      second = RealMfma::add(x.im, y.re, second);
    } else {
      first = RealMfma::add(a, b, first);
    }
  }

  // One step into LDS, without overlap.
  template <class InLds>
  static ROOK_DEVICE void fill(InLds& tile, const amd::Source<T>& source, int step, int k_left, auto&& inspect) {
    const auto fill_by = [&](auto loader) {
      loader.load_last(step, k_left);
      amd::write_all(loader, tile, inspect);
    };
    source.k_major ? fill_by(amd::KMajorLoader<T, InLds>(source, this_thread()))
                   : fill_by(amd::MnMajorLoader<T, InLds>(source, this_thread()));
  }

  // The bits that any thread passes. It overwrites some of LDS.
  static ROOK_DEVICE unsigned any_in_block(unsigned bits) {
    auto& shared = shared_memory<Shared>();
    const auto in_wave = [&](unsigned bit) { return __builtin_amdgcn_ballot_w64((bits & bit) != 0) != 0 ? bit : 0; };
    bits = in_wave(1) | in_wave(2);
    synchronize_shared();
    if (const unsigned thread = this_thread(); thread % 64 == 0) shared.a.at(thread / 64 * sizeof(Piece))[0] = bits;
    synchronize_shared();
    repeat<waves>([&](int wave) { bits |= shared.a.at(wave * sizeof(Piece))[0]; });
    return in_scalar_registers(bits);
  }

  // A factor is scaled if one step of it leaves some room below 64.
  static ROOK_DEVICE void choose_scales(const Steps& steps, SubnormalGuard<T> (&guards)[2]) {
    auto& shared = shared_memory<Shared>();
    SubnormalGuard<T> a(true), b(true);
    synchronize_shared();
    fill(shared.a, steps.a, steps.last, steps.last_k, a);
    fill(shared.b, steps.b, steps.last, steps.last_k, b);
    const unsigned are_large = any_in_block((a.reached(4) ? 1 : 0) | (b.reached(4) ? 2 : 0));
    guards[0].scales = (are_large & 1) == 0;
    guards[1].scales = (are_large & 2) == 0;
  }

  // The whole item again, on the f32 MFMA, which flushes nothing and has a quarter of the rate.
  static ROOK_DEVICE void sum_in_floats(const Steps& steps, Accumulators& sums) {
    auto& shared = shared_memory<Shared>();
    sums = {};
    ROOK_NO_UNROLL
    for (int step = steps.last; step >= 0; --step) {
      const int k_left = step == steps.last ? steps.last_k : Base::tile_k;
      synchronize_shared();
      fill(shared.a, steps.a, step, k_left, std::identity{});
      fill(shared.b, steps.b, step, k_left, std::identity{});
      synchronize_shared();
      const Reader first;
      ROOK_NO_UNROLL
      for (unsigned at = 0; at < 16; ++at) {
        const auto element = [&](auto& tile, unsigned offset, int index) {
          const unsigned place = (offset ^ at / 4 * 4 * sizeof(Piece)) + at % 4 * sizeof(T) + index * 16 * step_bytes;
          return convert<float>(*reinterpret_cast<const T*>(tile.bytes + place));
        };
        repeat<round_slots>([&](int slot) {
          auto& sum = sums.parts[0][slot / down][slot % down];
          sum = Mfma<float>::add(element(shared.a, first.offsets[0], slot % down),
                                 element(shared.b, first.offsets[0] + first.to_b, slot / down), sum);
        });
      }
    }
  }
};

}  // namespace rook::cdna
