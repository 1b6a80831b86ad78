#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/mainloop/load.hpp"
#include "kernels/gemm/pack/pack.hpp"
#include "kernels/gemm/pack/structure.hpp"

namespace rook {
namespace {

// Within this range the three parts hold a value exactly, and no product of parts that matters underflows or overflows.
ROOK_DEVICE bool is_moderate(float x) { return x == 0 || (std::abs(x) >= 0x1p-60F && std::abs(x) <= 0x1p48F); }

struct PackedSide {
  Factor factor;
  Size rows;
  std::byte* copy;
  Divisor inner, outer;  // tiles along the factor's contiguous direction, and across it
  bool doubled;
};

template <class T> struct Pack {
  static constexpr int threads = 256, tile_rows = 128, tile_vecs = 8;
  static constexpr bool is_single = std::is_same_v<Real<T>, float>;
  using Loader = TileLoader<T, tile_rows, tile_vecs, threads>;
  using Shared = typename Loader::Tile;
  // The narrow types have no structure, so only a family's own mainloop needs them packed.
  static constexpr bool runs_on(const Family& family) {
    return sizeof(T) >= 4 || family.loads_unaligned || family.has_wgmma;
  }
  static constexpr KernelTraits traits{.occupancy = 4, .shared_bytes = sizeof(Shared), .runs_on = runs_on};
  using Widened = std::conditional_t<is_complex<T>, Complex<double>, double>;

  Scalar alpha;
  Size k, steps, blocks_of_first;
  Packing packing;
  Fallback* fallback;
  PackedSide sides[2];

  ROOK_DEVICE void operator()(Size block) const {
    if (!is_needed()) return;
    const PackedSide& side = sides[block < blocks_of_first ? 0 : 1];
    const auto [rest, inner] = side.inner.divide(block < blocks_of_first ? block : block - blocks_of_first);
    const auto [index, outer] = side.outer.divide(rest);
    const Size step = side.factor.k_major ? inner : outer,
               first_row = (side.factor.k_major ? outer : inner) * tile_rows;

    auto& tile = shared_memory<Shared>();
    if (!read(tile, side, index, first_row, step * Loader::depth)) return;
    synchronize_block();
    if constexpr (is_single) {
      if (packing == Packing::bf16x3) return write_bf16x3(tile, side, index * steps + step, first_row);
      if (packing == Packing::widened) return write<Widened>(tile, side, index, step, first_row);
    }
    write<Word<T>>(tile, side, index, step, first_row);
  }

  ROOK_DEVICE bool is_needed() const {
    if constexpr (is_single) {
      if (packing == Packing::widened) return !(alpha.get<Widened>() == Widened{});
    }
    if (packing == Packing::plain && fallback != nullptr && fallback->raised == 0) return false;
    return !(alpha.get<Arithmetic<T>>() == Arithmetic<T>{});
  }

  // Only a tile on the diagonal is read element by element. False for zeros so far from it that no loop reads them.
  ROOK_DEVICE bool read(Shared& tile, const PackedSide& side, Size index, Size first_row, Size first_k) const {
    Factor factor = side.factor;
    if constexpr (sizeof(T) >= 4) {
      if (!factor.stored.is_full()) {
        const Size corners[] = {factor.stored.depth_of(first_row + tile_rows - 1, first_k),
                                factor.stored.depth_of(first_row, first_k + Loader::depth - 1)};
        const Size deepest = greater(corners[0], corners[1]);
        if (deepest < 0 && !factor.is_triangular()) {
          factor = mirror_of(factor);
        } else if (deepest < -farthest_zero) {
          return false;
        } else if (lesser(corners[0], corners[1]) <= 0) {
          read_elements(tile, side, index, first_row, first_k);
          return true;
        }
      }
    }
    Loader loader(factor, index, first_row, side.rows, first_k);
    loader.fetch(static_cast<int>(lesser<Size>(k - first_k, Loader::depth)));
    loader.commit(tile);
    return true;
  }

  ROOK_DEVICE void read_elements(Shared& tile, const PackedSide& side, Size index, Size first_row, Size first_k) const {
    const T* first = member<const T>(side.factor.matrix, index);
    const int row = thread_index() % tile_rows;
    constexpr int length = Shared::vec_length, gap = threads / tile_rows, count = tile_vecs / gap * length;
    const auto run_of = [](int i) { return thread_index() / tile_rows + i / length * gap; };
    const auto element = [&](int i) {
      const Size at = first_k + run_of(i) * length + i % length;
      return Element(side.factor, first_row + row, at, first_row + row < side.rows && at < k);
    };
    T loaded[count];
    repeat<count>([&](int i) { loaded[i] = element(i).load(first); });
    repeat<count>([&](int i) { tile.chunks[Shared::slot(row, run_of(i))][i % length] = element(i).value(loaded[i]); });
  }

  template <class Out>
  ROOK_DEVICE void write(const Shared& tile, const PackedSide& side, Size index, Size step, Size first_row) const {
    constexpr int length = 16 / sizeof(Word<T>);
    auto* out = reinterpret_cast<Vec<Out, length>*>(side.copy);
    repeat<tile_rows * tile_vecs / threads>([&](int i) {
      const int row = (i * threads + thread_index()) / tile_vecs, vec = thread_index() % tile_vecs;
      if (first_row + row >= side.rows) return;
      const auto chunk = tile.chunks[Shared::slot(row, vec)];
      Vec<Out, length> converted;
      repeat<length>([&](int e) { converted[e] = convert<Out>(chunk[e]); });
      out[((index * side.rows + first_row + row) * steps + step) * tile_vecs + vec] = converted;
    });
  }

  // The layout is [step][part][row][32 bfloat16]. A complex number counts as two reals along k, and a row of a
  // complex b becomes the two that give the real and the imaginary part of a product: (re, -im) and (im, re).
  ROOK_DEVICE void write_bf16x3(const Shared& tile, const PackedSide& side, Size step, Size first_row) const {
    const int height = side.doubled ? 2 : 1;
    const Size plane = side.rows * height * 4;
    bool moderate = true;
    repeat<tile_rows * 4 / threads>([&](int i) {
      const int row = (i * threads + thread_index()) / 4, quarter = thread_index() % 4;
      if (first_row + row >= side.rows) return;
      const Vec<typename Shared::Chunk, 2> chunks{tile.chunks[Shared::slot(row, 2 * quarter)],
                                                  tile.chunks[Shared::slot(row, 2 * quarter + 1)]};
      const auto values = bits_as<Vec<float, 8>>(chunks);
      repeat<8>([&](int e) { moderate &= is_moderate(values[e]); });
      auto* out = reinterpret_cast<Vec<std::uint32_t, 4>*>(side.copy) + step * 3 * plane +
                  (first_row + row) * height * 4 + quarter;
      write_parts(out, plane, [&](int e) { return negated_if(side.doubled && e % 2 == 1, values[e]); });
      if (is_complex<T> && side.doubled) write_parts(out + 4, plane, [&](int e) { return values[e ^ 1]; });
    });
    if (!moderate) atomicOr(&fallback->raised, 1U);
  }

  // Each part is what the ones before it left over, rounded to nearest.
  static ROOK_DEVICE void write_parts(Vec<std::uint32_t, 4>* out, Size plane, auto value_at) {
    float rest[8];
    repeat<8>([&](int e) { rest[e] = value_at(e); });
    repeat<3>([&](int part) {
      Vec<std::uint32_t, 4> words;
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

void pack(Queue& queue, const PackProblem& problem) {
  const Product& product = problem.product;
  const Type type = product.a.matrix.type;
  // Packing does not tell the two 16-bit types apart.
  with_blas_type<Half, std::int8_t>(type == types::bf16 ? types::f16 : type, [&]<class T>(T) {
    using Kernel = Pack<T>;
    const Size steps = divide_up(product.k, Kernel::Loader::depth);
    const auto side = [&](const Factor& factor, Size rows, std::byte* to, bool doubled) {
      const Divisor along_k(steps), down(divide_up(rows, Kernel::tile_rows));
      return PackedSide{factor, rows, to, factor.k_major ? along_k : down, factor.k_major ? down : along_k, doubled};
    };
    const auto blocks = [&](const PackedSide& s) {
      return s.copy == nullptr ? 0 : s.inner.value * s.outer.value * product.batch_count;
    };
    const PackedSide a = side(product.a, product.m, problem.a, false),
                     b = side(product.b, product.n, problem.b, type == types::c32);
    launch(queue, blocks(a) + blocks(b),
           Kernel{product.alpha, product.k, steps, blocks(a), problem.packing, problem.fallback, {a, b}});
  });
}

}  // namespace rook
