// The epilogue of a wave's tile, which fills most of its registers. A tile that lies inside d goes out in straight
// code. The portable epilogue, whose code is long, takes the others in a loop, strip by strip.
#pragma once

#include <numeric>

#include "kernels/gemm/epilogue/epilogue.hpp"
#include "targets/amd/loop_base.hpp"

namespace rook::amd {

// A tile's first accumulators. The others repeat their layout.
template <class Tile> struct Strip {
  using Element = typename Tile::Element;
  static constexpr int count = std::gcd(Tile::count, 64 / int{sizeof(typename Tile::Sum)}), in_group = count;
  static constexpr int rows = Tile::row(Tile::lanes - 1, count - 1) + 1;
  static constexpr int columns = Tile::column(Tile::lanes - 1, count - 1) + 1;
  static constexpr int vector_width = Tile::vector_width, next_row = 1;
  static constexpr bool takes_any_alignment = true;

  static ROOK_DEVICE int row(int lane, int i) { return Tile::row(lane, i); }
  static ROOK_DEVICE int column(int lane, int i) { return Tile::column(lane, i); }

  typename Tile::Sum accumulators[count];
};

template <class Tile> class WaveEpilogue {
  using T = typename Tile::Element;
  using Value = Arithmetic<T>;
  static constexpr int width = Tile::vector_width;

 public:
  // A pointer array is read once here. Later, each wait for it would wait for the stores before it too.
  ROOK_DEVICE WaveEpilogue(const Product& product, const Scalars<T>& scalars, Size member, Size row, Size column)
      : product_(product), scalars_(scalars), row_(row), column_(column) {
    product_.d = only_member(product.d, member);
    product_.c = scalars.reads_c() ? only_member(product.c, member) : Operand{};
  }

  ROOK_DEVICE void run(const Tile& tile) const {
    if (!is_plain()) return store_strips(tile);
    with_output_type<T>(product_.d.type, [&]<class Out>(Out) {
      scalars_.reads_c() ? store_whole<Out, true>(tile) : store_whole<Out, false>(tile);
    });
  }

 private:
  static ROOK_DEVICE Operand only_member(const Operand& matrix, Size index) {
    auto* const* array = static_cast<std::byte* const*>(matrix.data);
    std::byte* first = matrix.indirect ? in_scalar_registers(array[index]) : static_cast<std::byte*>(matrix.data);
    const Size offset = matrix.offset + (matrix.indirect ? 0 : index * matrix.stride);
    return {.data = first, .step = matrix.step, .offset = offset, .type = matrix.type};
  }

  static ROOK_DEVICE int lane() { return static_cast<int>(this_thread() % Tile::lanes); }

  // No edge or diagonal crosses the tile, and the offsets within it have 32 bits.
  ROOK_DEVICE bool is_plain() const {
    const Size last_row = row_ + Tile::rows - 1, last_column = column_ + Tile::columns - 1;
    const Triangle& written = product_.written;
    const bool is_inside =
        last_row < product_.m && last_column < product_.n &&
        (written.is_full() || (written.fill == rocblas_fill_lower ? row_ > last_column : last_row < column_));
    const bool has_one_type = !scalars_.reads_c() || product_.c.type == product_.d.type;
    const bool is_near = (product_.c.step | product_.d.step) < Size{UINT32_MAX / sizeof(Value) / Tile::columns};
    return is_inside && has_one_type && is_near && scalars_.has_product();
  }

  // Gives the address of the vector that starts with accumulator i.
  template <class Out> ROOK_DEVICE auto vectors_of(const Operand& matrix) const {
    auto* const corner = reinterpret_cast<std::byte*>(member<Out>(matrix, 0) + row_ + column_ * matrix.step);
    const unsigned pitch = pinned(static_cast<unsigned>(matrix.step * sizeof(Out)));
    const unsigned mine = Tile::row(lane(), 0) * unsigned{sizeof(Out)} + Tile::column(lane(), 0) * pitch;
    return [=](int i) {
      auto* const in_column = corner + (mine + Tile::column(0, i) * pitch);
      return reinterpret_cast<RowVector<Out, width, true>*>(in_column) + Tile::row(0, i) / width;
    };
  }

  template <class Out, bool ReadsC> ROOK_DEVICE void store_whole(const Tile& tile) const {
    using Vector = RowVector<Out, width, true>;
    constexpr int vectors = Tile::count / width, together = lesser<int>(vectors, 256 / greater<int>(4, sizeof(Vector)));
    const auto in_c = vectors_of<Out>(product_.c), in_d = vectors_of<Out>(product_.d);
    repeat_in_full<divide_up(vectors, together)>([&](int batch) {
      const auto each_vector = [&](auto action) {
        repeat<together>([&](int v) {
          if (batch * together + v < vectors) action(v, (batch * together + v) * width);
        });
      };
      Vector old[together];
      if constexpr (ReadsC) each_vector([&](int v, int first) { old[v] = *in_c(first); });
      each_vector([&](int v, int first) {
        keep_order();
        Vector results;
        const Value alpha = pinned(scalars_.alpha);
        repeat<width>([&](int i) {
          Value value = scaled_add(alpha, tile.accumulators[first + i], Value{});
          if constexpr (ReadsC) value = scaled_add(scalars_.beta, convert<Value>(old[v].rows[i]), value);
          results.rows[i] = convert<Out>(value);
        });
        *in_d(first) = results;
      });
    });
  }

  ROOK_DEVICE void store_strips(const Tile& tile) const {
    constexpr int length = Strip<Tile>::count;
    ROOK_NO_UNROLL
    for (int first = 0; first < Tile::count; first += length) {
      const Size row = row_ + Tile::row(0, first), column = column_ + Tile::column(0, first);
      if (row >= product_.m || column >= product_.n) continue;
      Strip<Tile> strip{};
      repeat<Tile::count / length>([&](int each) {
        if (each * length != first) return;
        repeat<length>([&](int i) { strip.accumulators[i] = tile.accumulators[each * length + i]; });
        keep_order();
      });
      run_epilogue(scalars_, OutputWindow<Strip<Tile>>(product_, 0, row, column, lane()), strip);
    }
  }

  Product product_;
  Scalars<T> scalars_;
  Size row_, column_;
};

}  // namespace rook::amd
