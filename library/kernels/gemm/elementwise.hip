// A thread for each result: for matrices smaller than any matrix instruction, and for products with nothing to sum.
#include "arch/matrix/instruction.hpp"
#include "kernels/access.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"
#include "kernels/gemm/structure.hpp"

namespace rook {
namespace {

constexpr int step = 4;

template <class T> struct OneSum {
  using Element = T;
  static constexpr int rows = 1, columns = 1, count = 1, in_group = 1;
  static ROOK_DEVICE int row(int /*lane*/, int /*i*/) { return 0; }
  static ROOK_DEVICE int column(int /*lane*/, int /*i*/) { return 0; }

  Arithmetic<T> sums[1] = {};
};

// The `Plain` kernel takes only general factors of type T.
template <class T, bool Plain> struct Elementwise {
  using Sum = Arithmetic<T>;
  static constexpr int threads = 256, resident_blocks = Plain && sizeof(T) < 16 ? 6 : 4;

  Product product;
  Divisor m, n;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [columns_before, row] = m.divide(block * threads + thread_index());
    const auto [index, column] = n.divide(columns_before);
    if (index >= product.batch_count) return;
    OneSum<T> result;
    if constexpr (Plain) {
      if (!has_no_product<T>(product)) result.sums[0] = plain_dot(index, row, column);
    } else {
      if (!has_no_product<T>(product)) {
        const bool widens = product.a.matrix.type != type_of<T>;
        result.sums[0] = widens ? sum_without_zeros<Narrower<T>, Sum>(product, index, row, column, 0, product.k)
                                : sum_without_zeros<T, Sum>(product, index, row, column, 0, product.k);
      }
    }
    store(product, index, row, column, result);
  }

  ROOK_DEVICE Sum plain_dot(Size index, Size row, Size column) const {
    const T* a = member<const T>(product.a.matrix, index) + row * product.a.row_step();
    const T* b = member<const T>(product.b.matrix, index) + column * product.b.row_step();
    Sum sum{};
    ROOK_NO_UNROLL
    for (Size left = product.k; left > 0; left -= step) {
      T x[step] = {}, y[step] = {};
      repeat<step>([&](int i) {
        if (i < left) x[i] = *a, y[i] = *b;
        a += product.a.k_step();
        b += product.b.k_step();
      });
      repeat<step>([&](int i) {
        sum = multiply_add(conjugate_if(product.a.conjugate, convert<Sum>(x[i])),
                           conjugate_if(product.b.conjugate, convert<Sum>(y[i])), sum);
      });
    }
    return sum;
  }
};

template <class Kernel> void launch_elementwise(Queue& queue, const Product& p) {
  launch(queue, divide_up(p.m * p.n * p.batch_count, Kernel::threads), Kernel{p, Divisor(p.m), Divisor(p.n)});
}

template <class T> void run(Queue& queue, const Job& job) {
  const Product& p = job.product;
  if constexpr (sizeof(T) >= 4) {
    if (!p.a.stored.is_full() || !p.b.stored.is_full() || p.a.matrix.type != type_of<T>) {
      return launch_elementwise<Elementwise<T, false>>(queue, p);
    }
  }
  launch_elementwise<Elementwise<T, true>>(queue, p);
}

template <class T> Method method() {
  return {
      .loop = Loop::elementwise,
      .instruction = "fma",
      .input = type_of<T>,
      .rows = 1,
      .columns = 1,
      .step = step,
      .resident_blocks = Elementwise<T, true>::resident_blocks,
      .rate = [](Family family) { return is_rdna(family) && sizeof(Real<T>) == 8 ? Fma<T>::rate(family) / 2 : 8.0; },
      .run = run<T>};
}

}  // namespace

void add_elementwise_methods(Methods& methods) {
  methods.insert(methods.end(), {method<float>(), method<double>(), method<Complex<float>>(), method<Complex<double>>(),
                                 method<Half>(), method<Bfloat16>(), method<std::int8_t>()});
}

}  // namespace rook
