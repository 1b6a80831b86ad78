// Copies a factor that a loop cannot read in place into one that it can: aligned, k-major and general.
#include "kernels/gemm/load.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"
#include "kernels/gemm/structure.hpp"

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
  static constexpr bool is_single = std::is_same_v<Real<T>, float>;
  using Loader = TileLoader<T, tile_rows, tile_runs, threads>;
  using Shared = typename Loader::Tile;
  // The narrow types have no structure, and only Hopper's loop needs them aligned.
  static constexpr bool runs_on(Family family) { return sizeof(T) >= 4 || family == Family::hopper; }
  using Widened = std::conditional_t<is_complex<T>, Complex<double>, double>;

  Scalar alpha;
  Size k, steps, blocks_of_first;
  Copy copy;
  Fallback* fallback;
  Side sides[2];

  ROOK_DEVICE void operator()(Size block) const {
    if (!is_needed()) return;
    const Side& side = sides[block < blocks_of_first ? 0 : 1];
    const auto [rest, inner] = side.inner.divide(block < blocks_of_first ? block : block - blocks_of_first);
    const auto [index, outer] = side.outer.divide(rest);
    const Size step = side.factor.k_major ? inner : outer,
               first_row = (side.factor.k_major ? outer : inner) * tile_rows;

    auto& tile = shared_memory<Shared>();
    if (!read(tile, side, index, first_row, step * Loader::depth)) return;
    synchronize_block();
    if constexpr (is_single) {
      if (copy == Copy::split) return write_split(tile, side, index * steps + step, first_row);
      if (copy == Copy::widened) return write<Widened>(tile, side, index, step, first_row);
    }
    write<Word<T>>(tile, side, index, step, first_row);
  }

  ROOK_DEVICE bool is_needed() const {
    if constexpr (is_single) {
      if (copy == Copy::widened) return !(alpha.get<Widened>() == Widened{});
    }
    if (copy == Copy::plain && fallback != nullptr && fallback->raised == 0) return false;
    return !(alpha.get<Arithmetic<T>>() == Arithmetic<T>{});
  }

  // Only a tile on the diagonal is read element by element. False for zeros so far from it that no loop reads them.
  ROOK_DEVICE bool read(Shared& tile, const Side& side, Size index, Size first_row, Size first_k) const {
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

  ROOK_DEVICE void read_elements(Shared& tile, const Side& side, Size index, Size first_row, Size first_k) const {
    const T* first = member<const T>(side.factor.matrix, index);
    const int row = thread_index() % tile_rows;
    constexpr int length = Shared::run_length, gap = threads / tile_rows, count = tile_runs / gap * length;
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
  ROOK_DEVICE void write(const Shared& tile, const Side& side, Size index, Size step, Size first_row) const {
    constexpr int length = 16 / sizeof(Word<T>);
    auto* out = reinterpret_cast<Run<Out, length>*>(side.copy);
    repeat<tile_rows * tile_runs / threads>([&](int i) {
      const int row = (i * threads + thread_index()) / tile_runs, run = thread_index() % tile_runs;
      if (first_row + row >= side.rows) return;
      const auto chunk = tile.chunks[Shared::slot(row, run)];
      Run<Out, length> converted;
      repeat<length>([&](int e) { converted[e] = convert<Out>(chunk[e]); });
      out[((index * side.rows + first_row + row) * steps + step) * tile_runs + run] = converted;
    });
  }

  // A split copy is [step][part][row][32 bfloat16]. A complex number counts as two reals along k, and a row of a
  // complex b becomes the two that give the real and the imaginary part of a product: (re, -im) and (im, re).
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

void pack(Queue& queue, const Product& product, Copy copy, std::byte* a, std::byte* b, Fallback* fallback) {
  const Type type = product.a.matrix.type;
  const Size steps = divide_up(product.k * bytes_of(type), 16 * tile_runs);
  const auto side = [&](const Factor& factor, Size rows, std::byte* to, bool doubled) {
    const Size down = divide_up(rows, tile_rows);
    return Side{factor, rows, to, Divisor(factor.k_major ? steps : down), Divisor(factor.k_major ? down : steps),
                doubled};
  };
  const auto blocks = [&](const Side& s) {
    return s.copy == nullptr ? 0 : s.inner.value * s.outer.value * product.batch_count;
  };
  const Side left = side(product.a, product.m, a, false), right = side(product.b, product.n, b, type == types::c32);
  // Copying does not tell the two 16-bit types apart.
  with_blas_type<Half, std::int8_t>(type == types::bf16 ? types::f16 : type, [&]<class T>(T) {
    launch(queue, blocks(left) + blocks(right),
           Pack<T>{product.alpha, product.k, steps, blocks(left), copy, fallback, {left, right}});
  });
}

}  // namespace rook
