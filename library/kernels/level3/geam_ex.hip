// geam_ex. It cannot share the GEMM loops: they pad k with zeros, and apply alpha last, and a minimum allows neither.
#include <limits>

#include "kernels/common/launch.hpp"
#include "kernels/level3/level3.hpp"

namespace rook {
namespace {

template <class T> struct WithMinimum : Product {
  using Value = Arithmetic<T>;
  static constexpr int span = 4, grid = 16, threads = grid * grid, side = span * grid, depth = 16;
  using Span = Vec<Value, span>;
  using Tile = Span[depth][grid + 1];

  struct Shared {
    Tile a, b;
  };
  static constexpr KernelTraits traits{.shared_bytes = sizeof(Shared)};

  bool plus_min;
  Divisor row_tiles, column_tiles;

  ROOK_DEVICE void operator()(Size block) const {
    auto& shared = shared_memory<Shared>();
    const auto [rest, row_tile] = row_tiles.divide(block);
    const auto [index, column_tile] = column_tiles.divide(rest);
    const int down = thread_index() % grid, across = thread_index() / grid;
    Value results[span * span];
    for (Value& result : results) result = plus_min ? 0 : std::numeric_limits<Value>::infinity();

    for (Size first = 0; first < k; first += depth) {
      const int count = static_cast<int>(lesser<Size>(k - first, depth));
      synchronize_block();
      stage(a, index, row_tile * side, m, first, count, shared.a);
      stage(b, index, column_tile * side, n, first, count, shared.b);
      synchronize_block();
      const auto fold = [&](auto step) {
        for (int l = 0; l < count; ++l) {
          const Span x = shared.a[l][down], y = shared.b[l][across];
          repeat<span * span>([&](int i) { results[i] = step(results[i], x[i % span], y[i / span]); });
        }
      };
      if (plus_min) {
        fold([](Value sum, Value x, Value y) { return sum + std::fmin(x, y); });
      } else {
        fold([](Value least, Value x, Value y) { return std::fmin(least, x + y); });
      }
    }
    finish(index, row_tile * side + down * span, column_tile * side + across * span, results);
  }

  ROOK_DEVICE void stage(const Factor& factor, Size index, Size row, Size rows, Size first, int count,
                         Tile& tile) const {
    const auto scale = alpha.get<Value>();
    repeat<side * depth / threads>([&](int round) {
      const int position = round * threads + thread_index();
      const int i = factor.k_major ? position / depth : position % side;
      const int l = factor.k_major ? position % depth : position / side;
      const Size offset = (row + i) * factor.row_step() + (first + l) * factor.k_step();
      const bool is_read = scale != 0 && row + i < rows && l < count;
      tile[l][i / span][i % span] = is_read ? scale * convert<Value>(member<T>(factor.matrix, index)[offset]) : 0;
    });
  }

  ROOK_DEVICE void finish(Size index, Size first_row, Size first_column, const Value (&results)[span * span]) const {
    const auto scale = beta.get<Value>();
    repeat<span * span>([&](int i) {
      const Size row = first_row + i % span, column = first_column + i / span;
      if (row >= m || column >= n) return;
      const Value old = scale == 0 ? 0 : scale * convert<Value>(member<T>(c, index)[row + column * c.step]);
      const Value result = k == 0 ? old : plus_min ? old + results[i] : std::fmin(old, results[i]);
      member<T>(d, index)[row + column * d.step] = convert<T>(result);
    });
  }
};

}  // namespace

void geam_ex(Queue& queue, const Product& product, bool plus_min) {
  queue.plan = {"minimum"};
  with_type<Half, float, double>(product.d.type, [&]<class T>(T) {
    using Kernel = WithMinimum<T>;
    const Size row_tiles = divide_up(product.m, Kernel::side), column_tiles = divide_up(product.n, Kernel::side);
    launch(queue, row_tiles * column_tiles * product.batch_count,
           Kernel{product, plus_min, Divisor(row_tiles), Divisor(column_tiles)});
  });
}

}  // namespace rook
