// Copies the factors that the Hopper loop cannot read in place into a layout that it can, and splits single precision.
#include "kernels/gemm/load.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"

namespace rook {
namespace {

constexpr int tile_rows = 128, tile_runs = 8;

// Within this range the three parts hold a value exactly, and no product of parts that matters underflows or overflows.
ROOK_DEVICE bool is_moderate(float x) { return x == 0 || (std::abs(x) >= 0x1p-60F && std::abs(x) <= 0x1p48F); }

struct Side {
  Factor factor;
  Size rows;
  std::byte* copy;
  Divisor inner, outer;  // tiles along the factor's contiguous direction, and across it
  bool doubled;
};

template <class T> struct Pack {
  static constexpr int threads = 256, resident_blocks = 4;
  static constexpr bool splits = std::is_same_v<Real<T>, float>;
  using Loader = TileLoader<T, tile_rows, tile_runs, threads>;
  using Shared = typename Loader::Tile;

  Product product;
  Side sides[2];
  Size blocks_of_first, steps;
  Fallback* fallback;

  ROOK_DEVICE void operator()(Size block) const {
    if (has_no_product<T>(product)) return;
    const Side& side = sides[block < blocks_of_first ? 0 : 1];
    const auto [rest, inner] = side.inner.divide(block < blocks_of_first ? block : block - blocks_of_first);
    const auto [index, outer] = side.outer.divide(rest);
    const Size step = side.factor.k_major ? inner : outer,
               first_row = (side.factor.k_major ? outer : inner) * tile_rows;

    auto& tile = shared_memory<Shared>();
    Loader loader(side.factor, index, first_row, side.rows, step * Loader::depth);
    loader.fetch(static_cast<int>(lesser<Size>(product.k - step * Loader::depth, Loader::depth)));
    loader.commit(tile);
    __syncthreads();
    if constexpr (splits) {
      write_split(tile, side, index * steps + step, first_row);
    } else {
      write_plain(tile, side, index, step, first_row);
    }
  }

  ROOK_DEVICE void write_plain(const Shared& tile, const Side& side, Size index, Size step, Size first_row) const {
    auto* copy = reinterpret_cast<typename Shared::Chunk*>(side.copy);
    repeat<tile_rows * tile_runs / threads>([&](int i) {
      const int row = (i * threads + thread_index()) / tile_runs, run = thread_index() % tile_runs;
      if (first_row + row >= side.rows) return;
      copy[((index * side.rows + first_row + row) * steps + step) * tile_runs + run] =
          tile.chunks[Shared::slot(row, run)];
    });
  }

  // The copy is [step][part][row][32 bfloat16]. A complex number counts as two reals along k, and a row of a complex b
  // becomes the two that give the real and the imaginary part of a product: (re, -im) and (im, re).
  ROOK_DEVICE void write_split(const Shared& tile, const Side& side, Size step, Size first_row) const {
    const int height = side.doubled ? 2 : 1;
    const Size plane = side.rows * height * 4;
    bool moderate = true;
    repeat<tile_rows * 4 / threads>([&](int i) {
      const int row = (i * threads + thread_index()) / 4, quarter = thread_index() % 4;
      if (first_row + row >= side.rows) return;
      const Run<typename Shared::Chunk, 2> chunks{tile.chunks[Shared::slot(row, 2 * quarter)],
                                                  tile.chunks[Shared::slot(row, 2 * quarter + 1)]};
      const auto values = bits_as<Run<float, 8>>(chunks);
      repeat<8>([&](int e) { moderate &= is_moderate(values[e]); });
      auto* out = reinterpret_cast<Run<std::uint32_t, 4>*>(side.copy) + step * 3 * plane +
                  (first_row + row) * height * 4 + quarter;
      split(out, plane, [&](int e) { return negated_if(side.doubled && e % 2 == 1, values[e]); });
      if (is_complex<T> && side.doubled) split(out + 4, plane, [&](int e) { return values[e ^ 1]; });
    });
    if (!moderate) atomicOr(&fallback->raised, 1U);
  }

  // Each part is what the ones before it left over, rounded to nearest.
  static ROOK_DEVICE void split(Run<std::uint32_t, 4>* out, Size plane, auto value_at) {
    float rest[8];
    repeat<8>([&](int e) { rest[e] = value_at(e); });
    repeat<3>([&](int part) {
      Run<std::uint32_t, 4> words;
      repeat<4>([&](int w) {
        words[w] = bits_as<std::uint32_t>(convert_pair<Bfloat16>(rest[2 * w], rest[2 * w + 1]));
        rest[2 * w] -= bits_as<float>(words[w] << 16);
        rest[2 * w + 1] -= bits_as<float>(words[w] & 0xffff0000U);
      });
      out[part * plane] = words;
    });
  }
};

}  // namespace

void pack([[maybe_unused]] Queue& queue, [[maybe_unused]] const Job& job, [[maybe_unused]] const Copies& copies) {
#ifndef ROOK_AMD
  const Product& product = job.product;
  const Type type = product.a.matrix.type;
  const Size steps = divide_up(product.k * bytes_of(type), 16 * tile_runs);
  const auto side = [&](const Factor& factor, Size rows, std::byte* copy, bool doubled) {
    const Size down = divide_up(rows, tile_rows);
    return Side{factor, rows, copy, Divisor(factor.k_major ? steps : down), Divisor(factor.k_major ? down : steps),
                doubled};
  };
  const auto blocks = [&](const Side& s) {
    return s.copy == nullptr ? 0 : s.inner.value * s.outer.value * product.batch_count;
  };
  const Side a = side(product.a, product.m, copies.a, false),
             b = side(product.b, product.n, copies.b, type == types::c32);
  // Copying does not tell the two 16-bit types apart.
  with_blas_type<Half, std::int8_t>(type == types::bf16 ? types::f16 : type, [&]<class T>(T) {
    launch(queue, blocks(a) + blocks(b), Pack<T>{product, {a, b}, blocks(a), steps, job.fallback});
  });
#endif
}

}  // namespace rook
