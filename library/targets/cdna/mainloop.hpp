// CDNA's mainloop. LDS holds one step, of 128 bytes along k, and the next waits in registers.
//
// A step is a fixed sequence of slots. Each has one multiply, and its share of the other work, which thus runs beside
// the matrix unit. Fragments are read one round ahead, so LDS is free for the next step while the last round runs:
//   multiply    round 0   round 1   round 2           round 3
//   LDS         read 1    read 2    read 3   | write the next step |   read its 0        | is a barrier
//   memory                                     load the one after
#pragma once

#include "arch/amd/mfma.hpp"
#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/epilogue/fixup.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "kernels/gemm/mainloop/wave_tile.hpp"
#include "targets/cdna/config.hpp"
#include "targets/cdna/subnormals.hpp"

namespace rook::cdna {

struct Generations {
  int first, last;
};

struct CdnaShape {
  int id, types, m, n;
  int down, across;  // waves
  int occupancy;
  Generations on{1, 4};
};

template <class T, CdnaShape Shape> struct Pipelined {
  using Instruction = MfmaFor<T>;
  using RealMfma = Mfma<std::conditional_t<is_complex<T>, Real<T>, T>>;
  static constexpr int waves = Shape.down * Shape.across, threads = 64 * waves, tile_k = step_bytes / sizeof(T);
  static constexpr int down = Shape.m / Shape.down / 16, across = Shape.n / Shape.across / 16;  // a wave's instructions
  // CDNA4 takes 16 bytes of a narrow type at once. The largest tiles of earlier chips have no registers for that.
  static constexpr int pieces = sizeof(T) == 16 || (sizeof(T) < 4 && Shape.on.last == 4) ? 2 : 1;
  static constexpr int rounds = 4 / pieces, round_slots = down * across;
  using Fragment = Vec<Piece, pieces>;

  using TileA = LdsTile<T, Shape.m, threads, lesser(4, down & -down)>;
  using TileB = LdsTile<T, Shape.n, threads, 1>;
  struct Shared {
    TileA a;
    TileB b;
  };

  // The part of a wave's tile that the fix-up and the epilogue take at a time.
  static constexpr int strips_down = down / TileA::width, strips = strips_down * across;
  struct Strip : WaveTile<T, Instruction, 16 * TileA::width, 16, TileA::width> {
    static constexpr bool takes_any_alignment = true;
  };

  // They are whole vectors of registers, or the compiler would move them in and out of the instruction's.
  struct Accumulators {
    typename RealMfma::Sums parts[is_complex<T> ? 2 : 1][across][down] = {};

    // Where paths join, the compiler would otherwise take the vectors apart, and need room for a second set.
    ROOK_DEVICE void keep_whole() {
      repeat<(is_complex<T> ? 2 : 1) * round_slots>([&](int i) {
        auto& part = parts[i / round_slots][i / down % across][i % down];
        part = materialized(part);
      });
    }
  };

  static constexpr bool runs_on(const Family& family) {
    return has_instruction<Instruction>(family) && family.generation >= Shape.on.first &&
           family.generation <= Shape.on.last;
  }
  static constexpr KernelTraits traits{
      .occupancy = Shape.occupancy, .shared_bytes = sizeof(Shared), .runs_on = runs_on};

  Product product;
  StreamKSchedule schedule;
  bool staggers;

  ROOK_DEVICE void operator()(Size block) const {
    Scalars<T> scalars(product);
    scalars.alpha = in_scalar_registers(scalars.alpha);
    scalars.beta = in_scalar_registers(scalars.beta);
    schedule.for_each_item(static_cast<int>(block), static_cast<int>(schedule.workers), schedule.items,
                           [&](Size index) {
                             const WorkItem item = schedule.at<std::uint32_t>(index);
                             if (item.splits == 0 || item.row >= product.m || item.column >= product.n) return;
                             Accumulators sums;
                             if (item.first_step < item.end_step && scalars.has_product()) accumulate(item, sums);
                             sums.keep_whole();
                             finish(item, scalars, sums);
                           });
  }

  // Keeps the compiler from computing addresses long before their use, and holding them in registers.
  static ROOK_DEVICE unsigned this_thread() { return materialized(unsigned{threadIdx.x}); }

  // The last step comes first, since it alone may be short.
  struct Steps {
    Source<T> a, b;
    int last, last_k;  // counted from the item's first, and its length
    int second;        // the others go round from here
  };

  ROOK_DEVICE Steps steps_of(const WorkItem& item) const {
    const auto source = [&](const Factor& factor, Size row, Size rows, int tile_rows) {
      const T* first = member<const T>(factor.matrix, item.member) + row * factor.row_step() +
                       item.first_step * tile_k * factor.k_step();
      return Source<T>{in_device_memory(in_scalar_registers(reinterpret_cast<const std::byte*>(first))),
                       static_cast<int>(factor.matrix.step * sizeof(T)),
                       static_cast<int>(lesser<Size>(rows - row, tile_rows)), factor.conjugate ? 1U << 31 : 0};
    };
    const int last = static_cast<int>(item.end_step - item.first_step - 1);
    const int stagger = staggers ? static_cast<int>(static_cast<unsigned>(item.row) / Shape.m % 4 * 2) : 0;
    return {source(product.a, item.row, product.m, Shape.m), source(product.b, item.column, product.n, Shape.n), last,
            in_scalar_registers(static_cast<int>(lesser<Size>(product.k - (item.end_step - 1) * tile_k, tile_k))),
            stagger < last ? stagger : 0};
  }

  ROOK_DEVICE void with_layouts(auto action) const {
    const auto with_b = [&](auto a) { product.b.k_major ? action(a, std::true_type{}) : action(a, std::false_type{}); };
    product.a.k_major ? with_b(std::true_type{}) : with_b(std::false_type{});
  }

  ROOK_DEVICE void accumulate(const WorkItem& item, Accumulators& sums) const {
    const Steps steps = steps_of(item);
    SubnormalGuard<T> guards[2];
    if constexpr (std::is_same_v<T, Half>) {
      if (flushes<T>()) choose_scales(steps, guards);
    }
    with_layouts([&]<bool KMajorA, bool KMajorB>(std::bool_constant<KMajorA>, std::bool_constant<KMajorB>) {
      mainloop<KMajorA, KMajorB>(steps, guards, sums);
    });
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
    ROOK_DEVICE explicit Reader(unsigned thread) {
      const unsigned lane = thread % 64, wave = in_scalar_registers(thread / 64);
      const unsigned a_start = wave % Shape.down * down * 16, b_start = wave / Shape.down * across * 16;
      to_b = (b_start - a_start) * step_bytes;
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
    Loader<T, TileA, KMajorA> a(steps.a, this_thread());
    Loader<T, TileB, KMajorB> b(steps.b, this_thread());
    constexpr int a_writes = decltype(a)::writes, writes = a_writes + decltype(b)::writes;
    constexpr int a_loads = decltype(a)::loads, loads = a_loads + decltype(b)::loads, reads = down + across;
    int step = steps.second, unloaded = steps.last;
    const auto prepare = [&](int i) { i < a_writes ? a.prepare(i, guards[0]) : b.prepare(i - a_writes, guards[1]); };
    const auto write = [&](int i) { i < a_writes ? a.write(i, shared.a) : b.write(i - a_writes, shared.b); };
    const auto load = [&](int i) {
      i < a_loads ? a.load(i, {a.base_of(step), unloaded > 0}) : b.load(i - a_loads, {b.base_of(step), unloaded > 0});
    };
    a.load_last(steps.last, steps.last_k);
    b.load_last(steps.last, steps.last_k);
    repeat_in_full<writes>(prepare);
    repeat<loads>(load);
    synchronize_shared();  // the last item may still be reading
    repeat<writes>(write);
    Reader reader(this_thread());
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
      step = step + 1 < steps.last ? step + 1 : 0;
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

  // Does a slot's share of `Count` actions, which are spread over the slots from `First` to before `End`.
  template <int Count, int First, int End> static ROOK_DEVICE void spread(int slot, auto& action) {
    if (slot < First || slot >= End) return;
    constexpr int slots = End - First;
    const int first = divide_up((slot - First) * Count, slots), end = divide_up((slot - First + 1) * Count, slots);
    repeat<divide_up(Count, slots)>([&](int i) {
      if (first + i < end) action(first + i);
    });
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
  template <class Tile>
  static ROOK_DEVICE void fill(Tile& tile, const Source<T>& source, bool k_major, int step, int k_left,
                               auto&& inspect) {
    const auto fill_by = [&]<class Loader>(Loader loader) {
      loader.load_last(step, k_left);
      repeat<Loader::writes>([&](int i) {
        loader.prepare(i, inspect);
        loader.write(i, tile);
      });
    };
    k_major ? fill_by(KMajorLoader<T, Tile>(source, this_thread()))
            : fill_by(MnMajorLoader<T, Tile>(source, this_thread()));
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
  ROOK_DEVICE void choose_scales(const Steps& steps, SubnormalGuard<T> (&guards)[2]) const {
    auto& shared = shared_memory<Shared>();
    SubnormalGuard<T> a(true), b(true);
    synchronize_shared();
    fill(shared.a, steps.a, product.a.k_major, steps.last, steps.last_k, a);
    fill(shared.b, steps.b, product.b.k_major, steps.last, steps.last_k, b);
    const unsigned are_large = any_in_block((a.reached(4) ? 1 : 0) | (b.reached(4) ? 2 : 0));
    guards[0].scales = (are_large & 1) == 0;
    guards[1].scales = (are_large & 2) == 0;
  }

  // The whole item again, on the f32 MFMA, which flushes nothing and has a quarter of the rate.
  ROOK_DEVICE void sum_in_floats(const Steps& steps, Accumulators& sums) const {
    auto& shared = shared_memory<Shared>();
    const auto as_it_is = [](Piece piece) { return piece; };
    sums = {};
    ROOK_NO_UNROLL
    for (int step = steps.last; step >= 0; --step) {
      const int k_left = step == steps.last ? steps.last_k : tile_k;
      synchronize_shared();
      fill(shared.a, steps.a, product.a.k_major, step, k_left, as_it_is);
      fill(shared.b, steps.b, product.b.k_major, step, k_left, as_it_is);
      synchronize_shared();
      const Reader first(this_thread());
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

  static ROOK_DEVICE void take_strip(const Accumulators& sums, int j, Strip& strip) {
    repeat<Strip::count>([&](int i) {
      const auto part = [&](int which) {
        return sums.parts[which][j / strips_down][j % strips_down * TileA::width + i / 4][i % 4];
      };
      if constexpr (is_complex<T>) {
        strip.accumulators[i] = {part(0), part(1)};
      } else {
        strip.accumulators[i] = part(0);
      }
    });
  }

  static ROOK_DEVICE Operand only_member(const Operand& matrix, Size index) {
    auto* const* array = static_cast<std::byte* const*>(matrix.data);
    std::byte* first = matrix.indirect ? in_scalar_registers(array[index]) : static_cast<std::byte*>(matrix.data);
    const Size offset = matrix.offset + (matrix.indirect ? 0 : index * matrix.stride);
    return {.data = first, .step = matrix.step, .offset = offset, .type = matrix.type};
  }

  // The epilogue's code is long, so a loop takes the strips through it one by one.
  ROOK_DEVICE void finish(const WorkItem& item, Scalars<T> scalars, const Accumulators& sums) const {
    const int wave = in_scalar_registers(static_cast<int>(this_thread() / 64));
    const Size row = item.row + wave % Shape.down * down * 16, column = item.column + wave / Shape.down * across * 16;
    if (row >= product.m || column >= product.n) return;
    const int needed = static_cast<int>(lesser<Size>(divide_up(product.n - column, 16), across)) * strips_down;
    Fixup<Strip, strips> fixup(schedule, item, wave, waves, static_cast<int>(this_thread() % 64));
    Strip strip;
    if (item.splits > 1) {
      repeat<strips>([&](int j) {
        take_strip(sums, j, strip);
        if (j < needed) fixup.store(j, strip);
      });
      while (true) {
        if (!fixup.arrive()) return;
        if (fixup.is_at_root()) break;
        ROOK_NO_UNROLL
        for (int j = 0; j < needed; ++j) {
          fixup.load(j, strip);
          fixup.store(j, strip);
        }
      }
    }
    scalars.alpha = in_scalar_registers(materialized(scalars.alpha));  // as in this_thread
    if (scalars.change_nothing(product)) return;
    // A pointer array is read once here. In the loop, each wait for it would wait for the stores before it too.
    Product one = product;
    one.d = only_member(product.d, item.member);
    one.c = scalars.reads_c() ? only_member(product.c, item.member) : Operand{};
    ROOK_NO_UNROLL
    for (int j = 0; j < needed; ++j) {
      if (item.splits > 1) {
        fixup.load(j, strip);
      } else {
        repeat<strips>([&](int each) {
          if (each == j) take_strip(sums, each, strip), keep_order();
        });
      }
      const int lane = static_cast<int>(this_thread() % 64);
      const OutputWindow<Strip> window(one, 0, row + j % strips_down * Strip::rows, column + j / strips_down * 16,
                                       lane);
      run_epilogue(scalars, window, strip);
    }
  }

  static void run(Queue& queue, const GemmParams& params) {
    // Rows whose distance is a multiple of 512 bytes crowd a few channels of the L2, unless blocks start at different
    // k.
    const auto crowds = [](const Factor& factor) {
      return factor.k_major && factor.matrix.step * sizeof(T) % 512 == 0;
    };
    const Product& product = params.product;
    launch(queue, params.schedule.workers, Pipelined{product, params.schedule, crowds(product.a) || crowds(product.b)});
  }
};

template <const auto& Table> void add_pipelined(Kernels& kernels) {
  for_each_row<Table>([&]<class T, CdnaShape Shape>() {
    using Kernel = Pipelined<T, Shape>;
    auto& config = add_kernel<Kernel, T, MfmaFor<T>, PipelinedConfig>(kernels, "pipelined", Shape.id,
                                                                      {Shape.m, Shape.n, Kernel::tile_k});
    config.waves = Kernel::waves;
    config.schedules = KernelConfig::Schedules::stream_k;
    config.lds_bytes =
        sizeof(typename Kernel::Shared) + Kernel::waves * (Kernel::down + Kernel::across) * 16 * step_bytes;
    config.least_m = Kernel::TileA::tall;
    config.least_n = Kernel::TileB::tall;
    config.run = Kernel::run;
  });
}

}  // namespace rook::cdna
