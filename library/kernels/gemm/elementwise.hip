// A thread for each result: for matrices smaller than any matrix instruction, and for products with nothing to sum.
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"

namespace rook {
namespace {

template <class T> struct OneSum {
  using Element = T;
  static constexpr int rows = 1, columns = 1, count = 1, in_group = 1;
  static ROOK_DEVICE int row(int, int) { return 0; }
  static ROOK_DEVICE int column(int, int) { return 0; }

  Arithmetic<T> sums[1] = {};
};

template <class T> struct Elementwise {
  using Sum = Arithmetic<T>;
  static constexpr int threads = 256, resident_blocks = sizeof(T) == 16 ? 4 : 6, step = 4;

  Product product;
  Divisor m, n;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [columns_before, row] = m.divide(block * threads + thread_index());
    const auto [index, column] = n.divide(columns_before);
    if (index >= product.batch_count) return;
    OneSum<T> result;
    if (!has_no_product<T>(product)) result.sums[0] = dot(index, row, column);
    store(product, index, row, column, result);
  }

  ROOK_DEVICE Sum dot(Size index, Size row, Size column) const {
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

template <class T> Method method() {
  using Kernel = Elementwise<T>;
  return {.loop = Loop::elementwise,
          .instruction = "fma",
          .input = type_of<T>,
          .rows = 1,
          .columns = 1,
          .step = Kernel::step,
          .resident_blocks = Kernel::resident_blocks,
          .rate = [](Family) { return 8.0; },
          .run =
              [](Queue& queue, const Job& job, const Copies&) {
                const Product& p = job.product;
                launch(queue, divide_up(p.m * p.n * p.batch_count, Kernel::threads),
                       Kernel{p, Divisor(p.m), Divisor(p.n)});
              }};
}

}  // namespace

void add_elementwise_methods(Methods& methods) {
  methods.insert(methods.end(), {method<float>(), method<double>(), method<Complex<float>>(), method<Complex<double>>(),
                                 method<Half>(), method<Bfloat16>(), method<std::int8_t>()});
}

}  // namespace rook
