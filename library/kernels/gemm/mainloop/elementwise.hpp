// A thread for each result: for matrices smaller than any matrix instruction, and for products with nothing to sum.
#pragma once

#include "arch/instruction.hpp"
#include "kernels/common/access.hpp"
#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "kernels/gemm/pack/structure.hpp"

namespace rook {

template <class T> struct OneSum {
  using Element = T;
  static constexpr int rows = 1, columns = 1, count = 1, in_group = 1;
  static ROOK_DEVICE int row(int /*lane*/, int /*i*/) { return 0; }
  static ROOK_DEVICE int column(int /*lane*/, int /*i*/) { return 0; }

  Arithmetic<T> accumulators[1] = {};
};

// The `Plain` kernel takes only general factors of type T.
template <class T, bool Plain> struct Elementwise {
  using Sum = Arithmetic<T>;
  static constexpr int threads = 256, tile_k = 4;
  static constexpr KernelTraits traits{.occupancy = Plain && sizeof(T) < 16 ? 6 : 4};

  Product product;
  Divisor m, n;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [columns_before, row] = m.divide(block * threads + thread_index());
    const auto [index, column] = n.divide(columns_before);
    if (index >= product.batch_count) return;
    OneSum<T> result;
    if constexpr (Plain) {
      if (!has_no_product<T>(product)) result.accumulators[0] = plain_dot(index, row, column);
    } else {
      if (!has_no_product<T>(product)) {
        const bool widens = product.a.matrix.type != type_of<T>;
        result.accumulators[0] = widens ? sum_without_zeros<Narrower<T>, Sum>(product, index, row, column, 0, product.k)
                                        : sum_without_zeros<T, Sum>(product, index, row, column, 0, product.k);
      }
    }
    run_epilogue(product, index, row, column, result);
  }

  ROOK_DEVICE Sum plain_dot(Size index, Size row, Size column) const {
    const T* a = member<const T>(product.a.matrix, index) + row * product.a.row_step();
    const T* b = member<const T>(product.b.matrix, index) + column * product.b.row_step();
    Sum sum{};
    ROOK_NO_UNROLL
    for (Size left = product.k; left > 0; left -= tile_k) {
      T x[tile_k] = {}, y[tile_k] = {};
      repeat<tile_k>([&](int i) {
        if (i < left) x[i] = *a, y[i] = *b;
        a += product.a.k_step();
        b += product.b.k_step();
      });
      repeat<tile_k>([&](int i) {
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

template <class T> void run_elementwise(Queue& queue, const GemmParams& params) {
  const Product& p = params.product;
  if constexpr (sizeof(T) >= 4) {
    if (!p.a.stored.is_full() || !p.b.stored.is_full() || p.a.matrix.type != type_of<T>) {
      return launch_elementwise<Elementwise<T, false>>(queue, p);
    }
  }
  launch_elementwise<Elementwise<T, true>>(queue, p);
}

struct ElementwiseConfig : KernelConfig {
  bool accepts(const Problem& /*problem*/) const override { return true; }
  bool reads_in_place(const Problem::Side& /*side*/) const override { return true; }

  ItemCost item_cost(const Problem& problem, const Plan& plan) const override {
    ItemCost cost = KernelConfig::item_cost(problem, plan);
    if (problem.a.structured || problem.b.structured) cost.step_latency *= tile.k;  // their loads go singly
    return cost;
  }
};

template <class T> void add_elementwise(Kernels& kernels) {
  using Kernel = Elementwise<T, true>;
  auto& config =
      add_kernel<Kernel, T, Fma<T>, ElementwiseConfig>(kernels, "elementwise", /*id=*/1, {1, 1, Kernel::tile_k});
  config.items_in_block = Kernel::threads;
  config.schedules = KernelConfig::Schedules::whole_tiles;
  config.widens_in_place = true;
  config.multiplies_zeros = false;
  config.costs = &Tuning::elementwise;
  // Two loads for each multiply-add are the limit, unless double precision is slower still.
  config.rate = [](const Family& family) { return sizeof(Real<T>) < 8 ? 8 : lesser(8.0, family.fma.of<T>() / 2); };
  config.run = run_elementwise<T>;
}

}  // namespace rook
