// The mainloop for products with little reuse: small ones, thin ones and batches. A wave reads the operands of its
// matrix instructions straight from memory, so there is no barrier to wait at, and many waves keep loads in flight.
#pragma once

#include <bit>

#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/epilogue/fixup.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "kernels/gemm/mainloop/load.hpp"
#include "kernels/gemm/mainloop/wave_tile.hpp"

namespace rook {

struct DirectShape {
  int id, types, m, n;
  int vec = 0;  // consecutive k that a lane reads; by default 16 bytes, or what an instruction takes
  int rounds;   // of those, that are in flight together
  int waves, occupancy;
  int width = 1;  // of the vectors of a lane's rows (WaveTile)
};

template <class T, class Instruction, DirectShape Shape> struct Direct {
  static constexpr int threads = Shape.waves * Instruction::lanes;
  static constexpr int vec_length = Shape.vec > 0 ? Shape.vec
                                                  : greater<int>(16 / sizeof(T), Instruction::depth* per_word<T>);
  static constexpr int round_length = vec_length * Instruction::k_lanes;
  static constexpr int tile_k = Shape.rounds * round_length;
  using Tile = WaveTile<T, Instruction, Shape.m, Shape.n, Shape.width>;
  using Fragment = Words<T, vec_length>;

  struct Shared {
    typename Tile::Sum sums[Shape.waves - 1][Tile::count][Tile::lanes];
  };
  static constexpr KernelTraits traits{
      .occupancy = Shape.occupancy, .shared_bytes = sizeof(Shared), .runs_on = has_instruction<Instruction>};

  Product product;
  SplitKSchedule schedule;
  int k_wave_bits;  // 2^k_wave_bits waves take turns along an item's k

  ROOK_DEVICE void operator()(Size block) const { work(block, accumulate); }

  ROOK_DEVICE void work(Size block, auto add) const {
    const int k_waves = 1 << k_wave_bits, turn = wave_index() & (k_waves - 1);
    const Size index = (block * Shape.waves + wave_index()) >> k_wave_bits;
    const bool has_item = index < schedule.items;
    const WorkItem item = schedule[has_item ? index : 0];
    Tile tile;
    if (has_item && !has_no_product<T>(product)) {
      const Size k = (item.first_step + turn) * tile_k, k_end = lesser(product.k, item.end_step * tile_k);
      add(product, item, k, k_end, k_waves * tile_k, tile);
    }
    if (k_waves > 1) gather(turn, k_waves, tile);
    if (!has_item || turn != 0 || !fix_up(schedule, item, 0, 1, tile)) return;
    run_epilogue(product, item.member, item.row, item.column, tile);
  }

  // A lane's rows of one factor.
  template <int Width> class RowReader {
   public:
    ROOK_DEVICE RowReader(const Factor& factor, const Panel<T>& panel, int row, Size k)
        : factor_(factor),
          next_(opaque(panel.first + row * factor.row_step() + (k + along()) * factor.k_step())),
          rows_left_(panel.rows - row),
          alignment_(panel.alignment),
          has_whole_vectors_((panel.alignment | panel.rows * sizeof(T)) % (Width * sizeof(T)) == 0) {}

    // Reads one step, and moves on by `advance`.
    template <int Count>
    ROOK_DEVICE void read(int k_left, int advance, auto row_offset, Fragment (&fragments)[Shape.rounds][Count]) {
      const int rows_left = opaque(rows_left_), my_k_left = k_left - along();
      const auto read_all = [&](auto unit, Size row_step, Size k_step) {
        repeat<Shape.rounds * Count>([&](int at) {
          const int down = row_offset(at % Count), ahead = at / Count * round_length;
          fragments[at / Count][at % Count] = load_vec<vec_length, decltype(unit)::value>(
              next_ + down * row_step + ahead * k_step, down < rows_left ? my_k_left - ahead : 0, k_step);
        });
        next_ = opaque(next_ + advance * k_step);
      };
      const Size stride = opaque(factor_.matrix.step);
      if (factor_.k_major) {
        with_widest_unit<T, vec_length>(alignment_ | k_left * sizeof(T), [&](auto unit) { read_all(unit, stride, 1); });
      } else if (reads_vectors && has_whole_vectors_) {
        if constexpr (reads_vectors) {
          repeat<Shape.rounds * Count / Width>([&](int at) {
            const int round = at * Width / Count, first = at * Width % Count, down = row_offset(first);
            Words<T, Width> vectors[vec_length];
            repeat<vec_length>([&](int e) {
              const int ahead = round * round_length + e;
              vectors[e] =
                  load_vec<Width, Unit::vec>(next_ + down + ahead * stride, ahead < my_k_left ? rows_left - down : 0);
            });
            repeat<Width * vec_length / per_word<T>>([&](int i) {
              const int row = i % Width, w = i / Width;
              fragments[round][first + row][w] =
                  word_along_k<T>(row, w, [&](int k) { return vectors[k][row / per_word<T>]; });
            });
          });
          next_ = opaque(next_ + advance * stride);
        }
      } else {
        read_all(std::integral_constant<Unit, Unit::element>{}, 1, stride);
      }
    }

   private:
    static constexpr bool reads_vectors = Width * sizeof(T) > alignof(T);

    static ROOK_DEVICE int along() { return Instruction::k_lane(lane_index()) * vec_length; }

    const Factor& factor_;
    const T* next_;
    int rows_left_;
    unsigned alignment_;
    bool has_whole_vectors_;
  };

  static ROOK_DEVICE void accumulate(const Product& product, const WorkItem& item, Size k, Size k_end, int advance,
                                     Tile& tile) {
    add_steps(product, product.a, product.b, item, k, k_end, advance, tile);
  }

  static ROOK_DEVICE void add_steps(const Product& product, const Factor& a, const Factor& b, const WorkItem& item,
                                    Size k, Size k_end, int advance, Tile& tile) {
    const int lane = lane_index();
    RowReader<Shape.width> from_a(a, {a, item.member, item.row, product.m, Shape.m}, Tile::a_row(lane, 0), k);
    RowReader<1> from_b(b, {b, item.member, item.column, product.n, Shape.n}, Tile::b_row(lane, 0), k);
    ROOK_NO_UNROLL
    for (Size left = k_end - k; left > 0; left -= advance) {
      const int k_left = static_cast<int>(lesser<Size>(left, tile_k));
      Fragment x[Shape.rounds][Tile::a_rows], y[Shape.rounds][Tile::b_rows];
      // Packing narrow elements into words waits for their loads, and it is usually a that needs it.
      from_b.read(k_left, advance, [](int j) { return Tile::b_row(0, j); }, y);
      from_a.read(k_left, advance, [](int i) { return Tile::a_row(0, i); }, x);
      repeat<Shape.rounds>([&](int round) {
        if (round > 0 && round * round_length >= k_left) return;
        conjugate(a, x[round]);
        conjugate(b, y[round]);
        tile.add(x[round], y[round]);
      });
    }
  }

  template <int Count> static ROOK_DEVICE void conjugate(const Factor& factor, Fragment (&fragments)[Count]) {
    if constexpr (is_complex<T>) {
      repeat<Count * vec_length>([&](int at) {
        T& element = fragments[at / vec_length][at % vec_length];
        element = conjugate_if(factor.conjugate, element);
      });
    }
  }

  // Leaves an item's sums in its first wave.
  ROOK_DEVICE void gather(int turn, int k_waves, Tile& tile) const {
    auto& sums = shared_memory<Shared>().sums;
    const int lane = lane_index(), wave = wave_index();
    if (turn != 0) repeat<Tile::count>([&](int i) { sums[wave - 1][i][lane] = tile.accumulators[i]; });
    synchronize_block();
    for (int other = wave; turn == 0 && other < wave + k_waves - 1; ++other) {
      repeat<Tile::count>([&](int i) { tile.accumulators[i] = sum_of(tile.accumulators[i], sums[other][i][lane]); });
    }
  }
};

struct DirectConfig : KernelConfig {
  int vector_width = 1;

  bool accepts(const Problem& problem) const override { return problem.k > 0 && vector_width <= problem.row_alignment; }

  int most_k_waves(const Problem& problem) const override {
    return static_cast<int>(lesser<Size>(most_sharing, divide_up(problem.k, tile.k)));
  }

  double narrow_loads(const Problem& problem, const Plan& plan) const override {
    const auto count = [&](const Problem::Side& side, bool is_packed, int rows) {
      return is_packed || (side.aligned && side.k_major) ? 0 : rows * tile.k / 32.0;
    };
    return count(problem.a, plan.packs_a, tile.m) / (problem.a.k_major ? 1 : vector_width) +
           count(problem.b, plan.packs_b, tile.n);
  }

  ItemCost item_cost(const Problem& problem, const Plan& plan) const override {
    const Tuning& tuning = problem.tuning();
    ItemCost cost = KernelConfig::item_cost(problem, plan);
    cost.step_latency = (tuning.*costs).step_latency + tuning.lone_wave_slowdown * cost.step_busy;
    cost.item_busy += tuning.k_wave_busy * (plan.k_waves - 1);
    return cost;
  }
};

// For this mainloop and those that are made from it.
template <class Kernel, class T, class Instruction, DirectShape Shape, class Config = DirectConfig>
Config& add_direct_like(Kernels& kernels, const char* mainloop) {
  auto& config =
      add_kernel<Kernel, T, Instruction, Config>(kernels, mainloop, Shape.id, {Shape.m, Shape.n, Kernel::tile_k});
  config.waves = config.items_in_block = config.most_sharing = Shape.waves;
  config.vector_width = Shape.width;
  if (Shape.width > 1) config.variant = "_v" + std::to_string(Shape.width);
  config.costs = &Tuning::direct;
  return config;
}

template <class Kernel> void launch_direct(Queue& queue, const GemmParams& params) {
  const Size blocks = divide_up(params.schedule.items * params.k_waves, Kernel::threads / Kernel::Tile::lanes);
  launch(queue, blocks, Kernel{params.product, params.schedule, std::countr_zero<unsigned>(params.k_waves)});
}

template <template <class> class For, const auto& Table> void add_direct(Kernels& kernels) {
  for_each_row<Table>([&]<class T, DirectShape Shape>() {
    using Kernel = Direct<T, For<T>, Shape>;
    add_direct_like<Kernel, T, For<T>, Shape>(kernels, "direct").run = launch_direct<Kernel>;
  });
}

}  // namespace rook
