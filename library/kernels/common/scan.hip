#include "kernels/common/scan.hpp"

#include "kernels/common/launch.hpp"

namespace rook {
namespace {

// Looks at bits, so that no conversion can flush a subnormal. Bits is as wide as a real number or part.
template <class Bits> ROOK_ANYWHERE unsigned classify(Bits bits, int fraction_bits) {
  constexpr Bits unsigned_part = static_cast<Bits>(~Bits{0}) >> 1;
  const std::uint64_t size = bits & unsigned_part, infinity = unsigned_part >> fraction_bits << fraction_bits;
  if (size >= infinity) return size == infinity ? found_infinity : found_nan;
  return size == 0 ? found_zero : size >> fraction_bits == 0 ? found_subnormal : 0;
}

template <class T> ROOK_ANYWHERE unsigned classify(T value) {
  if constexpr (is_complex<T>) {
    const unsigned re = classify(value.re), im = classify(value.im);
    return ((re | im) & ~found_zero) | (re & im);
  } else if constexpr (sizeof(T) == 2) {
    return classify(value.bits, std::is_same_v<T, Half> ? 10 : 7);
  } else if constexpr (sizeof(T) == 4) {
    return classify(bits_as<std::uint32_t>(value), 23);
  } else {
    return classify(bits_as<std::uint64_t>(value), 52);
  }
}

struct Scan {
  static constexpr int threads = 256;
  static constexpr KernelTraits traits{};

  Operand operand;
  Shape shape;
  Divisor rows, columns;
  Size count, blocks;
  unsigned* found;

  ROOK_ANYWHERE unsigned look(Size index, Size row, Size column) const {
    const bool is_null = operand.indirect && static_cast<void* const*>(operand.data)[index] == nullptr;
    if (is_null || !shape.stores(row, column)) return 0;
    const Size at = row + shape.column_axis(operand.step).at(column);
    const auto counted = [&]<class T>(T value) {
      return row == column && shape.diagonal == Shape::Diagonal::real ? T{value.re, 0} : value;
    };
    switch (operand.type) {
      case types::f16: return classify(member<Half>(operand, index)[at]);
      case types::bf16: return classify(member<Bfloat16>(operand, index)[at]);
      case types::f32: return classify(member<float>(operand, index)[at]);
      case types::f64: return classify(member<double>(operand, index)[at]);
      case types::c32: return classify(counted(member<Complex<float>>(operand, index)[at]));
      case types::c64: return classify(counted(member<Complex<double>>(operand, index)[at]));
      default: return 0;
    }
  }

  ROOK_DEVICE void operator()(Size block) const {
    unsigned mine = 0;
    for (Size i = block * threads + thread_index(); i < count; i += blocks * threads) {
      const auto [rest, row] = rows.divide(i);
      const auto [index, column] = columns.divide(rest);
      mine |= look(index, shape.first_row(column) + row, column);
    }
    if (mine != 0) atomicOr(found, mine);
  }
};

}  // namespace

unsigned scan(Queue& queue, const Operand& operand, const Shape& shape, Size batch_count) {
  const Size count = shape.height() * shape.columns * batch_count;
  const Size blocks = lesser(divide_up(count, Scan::threads), Size{8} * queue.chip.multiprocessors);
  Scan kernel{operand, shape, Divisor(shape.height()), Divisor(shape.columns), count, blocks, nullptr};
  unsigned found = 0;
  if (shape.layout == Shape::Layout::item && queue.host_pointers) {
    for (Size i = 0; i < count; ++i) found |= kernel.look(i / shape.columns, 0, i % shape.columns);
    return found;
  }
  kernel.found = reinterpret_cast<unsigned*>(queue.scratch()->partials);
  must(hipMemsetAsync(kernel.found, 0, sizeof found, queue.stream));
  launch(queue, blocks, kernel);
  queue.read(&found, kernel.found, sizeof found);
  return found;
}

}  // namespace rook
