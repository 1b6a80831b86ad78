// The loop for products with little reuse: small ones, thin ones and batches. A wave reads the operands of its matrix
// instructions straight from memory, so there is no barrier to wait at, and many waves keep loads in flight.
#pragma once

#include "kernels/gemm/combine.hpp"
#include "kernels/gemm/load.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"
#include "kernels/gemm/tile.hpp"

namespace rook {

struct DirectShape {
  int rows, columns;
  int run_length;  // consecutive k that a lane reads
  int rounds;      // of runs, that are in flight together
  int waves, resident_blocks;
  int height = 1;  // of a lane's stacks of rows (WaveTile)
};

template <class T, class Instruction, DirectShape Shape> struct Direct : Job {
  static constexpr int threads = Shape.waves * Instruction::lanes, resident_blocks = Shape.resident_blocks;
  static constexpr int run_length = Shape.run_length, round_length = run_length * Instruction::k_lanes;
  static constexpr int step = Shape.rounds * round_length;
  using Tile = WaveTile<T, Instruction, Shape.rows, Shape.columns, Shape.height>;
  using Fragment = Words<T, run_length>;
  static constexpr bool runs_on(Family family) { return Instruction::rate(family) > 0; }

  struct Shared {
    typename Tile::Sum sums[Shape.waves - 1][Tile::count][Tile::lanes];
  };

  ROOK_DEVICE void operator()(Size block) const { work(block, accumulate); }

  ROOK_DEVICE void work(Size block, auto add) const {
    const int place_in_team = wave_index() & (team - 1);
    const Size index = (block * Shape.waves + wave_index()) >> (team / 2 - team / 8);  // team is 1, 2, 4 or 8
    const bool has_piece = index < schedule.pieces;
    const Piece piece = schedule[has_piece ? index : 0];
    Tile tile;
    if (has_piece && !has_no_product<T>(product)) {
      // The waves of a team take turns along k.
      const Size k = (piece.first_step + place_in_team) * step, k_end = lesser(product.k, piece.end_step * step);
      add(product, piece, k, k_end, team * step, tile);
    }
    if (team > 1) gather(place_in_team, tile);
    if (!has_piece || place_in_team != 0 || !combine(schedule, piece, 0, 1, tile)) return;
    store(product, piece.member, piece.row, piece.column, tile);
  }

  // A lane's rows of one factor.
  template <int Height> class Reader {
   public:
    ROOK_DEVICE Reader(const Factor& factor, const Panel<T>& panel, int row, Size k)
        : factor_(factor),
          next_(opaque(panel.first + row * factor.row_step() + (k + along()) * factor.k_step())),
          rows_left_(panel.rows - row),
          alignment_(panel.alignment),
          has_whole_stacks_((panel.alignment | panel.rows * sizeof(T)) % (Height * sizeof(T)) == 0) {}

    // Reads one step, and moves on by `advance`.
    template <int Count>
    ROOK_DEVICE void read(int k_left, int advance, auto row_offset, Fragment (&fragments)[Shape.rounds][Count]) {
      const int rows_left = opaque(rows_left_), my_k_left = k_left - along();
      const auto read_all = [&](auto unit, Size row_step, Size k_step) {
        repeat<Shape.rounds * Count>([&](int at) {
          const int down = row_offset(at % Count), ahead = at / Count * round_length;
          fragments[at / Count][at % Count] = load_run<run_length, decltype(unit)::value>(
              next_ + down * row_step + ahead * k_step, down < rows_left ? my_k_left - ahead : 0, k_step);
        });
        next_ = opaque(next_ + advance * k_step);
      };
      const Size stride = opaque(factor_.matrix.step);
      if (factor_.k_major) {
        with_widest_unit<T, run_length>(alignment_ | k_left * sizeof(T), [&](auto unit) { read_all(unit, stride, 1); });
      } else if (reads_stacks && has_whole_stacks_) {
        if constexpr (reads_stacks) {
          repeat<Shape.rounds * Count / Height>([&](int at) {
            const int round = at * Height / Count, first = at * Height % Count, down = row_offset(first);
            Words<T, Height> stacks[run_length];
            repeat<run_length>([&](int e) {
              const int ahead = round * round_length + e;
              stacks[e] =
                  load_run<Height, Unit::run>(next_ + down + ahead * stride, ahead < my_k_left ? rows_left - down : 0);
            });
            repeat<Height * run_length / per_word<T>>([&](int i) {
              const int row = i % Height, w = i / Height;
              fragments[round][first + row][w] =
                  word_along_k<T>(row, w, [&](int k) { return stacks[k][row / per_word<T>]; });
            });
          });
          next_ = opaque(next_ + advance * stride);
        }
      } else {
        read_all(std::integral_constant<Unit, Unit::element>{}, 1, stride);
      }
    }

   private:
    static constexpr bool reads_stacks = Height * sizeof(T) > alignof(T);

    static ROOK_DEVICE int along() { return Instruction::k_lane(lane_index()) * run_length; }

    const Factor& factor_;
    const T* next_;
    int rows_left_;
    unsigned alignment_;
    bool has_whole_stacks_;
  };

  static ROOK_DEVICE void accumulate(const Product& product, const Piece& piece, Size k, Size k_end, int advance,
                                     Tile& tile) {
    add_steps(product, product.a, product.b, piece, k, k_end, advance, tile);
  }

  static ROOK_DEVICE void add_steps(const Product& product, const Factor& a, const Factor& b, const Piece& piece,
                                    Size k, Size k_end, int advance, Tile& tile) {
    const int lane = lane_index();
    Reader<Shape.height> from_a(a, {a, piece.member, piece.row, product.m, Shape.rows}, Tile::a_row(lane, 0), k);
    Reader<1> from_b(b, {b, piece.member, piece.column, product.n, Shape.columns}, Tile::b_row(lane, 0), k);
    ROOK_NO_UNROLL
    for (Size left = k_end - k; left > 0; left -= advance) {
      const int k_left = static_cast<int>(lesser<Size>(left, step));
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
      repeat<Count * run_length>([&](int at) {
        T& element = fragments[at / run_length][at % run_length];
        element = conjugate_if(factor.conjugate, element);
      });
    }
  }

  // Leaves a team's sums in its first wave.
  ROOK_DEVICE void gather(int place_in_team, Tile& tile) const {
    auto& sums = shared_memory<Shared>().sums;
    const int lane = lane_index(), wave = wave_index();
    if (place_in_team != 0) repeat<Tile::count>([&](int i) { sums[wave - 1][i][lane] = tile.sums[i]; });
    synchronize_block();
    for (int other = wave; place_in_team == 0 && other < wave + team - 1; ++other) {
      repeat<Tile::count>([&](int i) { tile.sums[i] = sum_of(tile.sums[i], sums[other][i][lane]); });
    }
  }
};

template <class T, class Instruction, DirectShape Shape> Method describe_direct() {
  using Kernel = Direct<T, Instruction, Shape>;
  return {.loop = Loop::direct,
          .instruction = Instruction::name,
          .input = type_of<T>,
          .rows = Shape.rows,
          .columns = Shape.columns,
          .step = Kernel::step,
          .waves = Shape.waves,
          .wave_width = Instruction::lanes,
          .resident_blocks = Shape.resident_blocks,
          .sum_bytes = sizeof(typename Instruction::Sum),
          .shared_bytes = sizeof(typename Kernel::Shared),
          .rate = Instruction::rate,
          .height = Shape.height};
}

template <class T, class Instruction, DirectShape Shape, class Kernel = Direct<T, Instruction, Shape>>
Method direct_method() {
  Method method = describe_direct<T, Instruction, Shape>();
  method.run = [](Queue& queue, const Job& job) {
    launch(queue, divide_up(job.schedule.pieces * job.team, Shape.waves), Kernel{job});
  };
  return method;
}

}  // namespace rook
