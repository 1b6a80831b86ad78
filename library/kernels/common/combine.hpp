// Combines partial results across threads and blocks, in one launch and in a fixed order. For kernel files only.
#pragma once

#include <bit>

#include "kernels/common/access.hpp"
#include "kernels/common/exchange.hpp"
#include "kernels/common/launch.hpp"

namespace rook {

// A partial result's zero value must be neutral. Types that are not sums bring their own overload.
template <class T> ROOK_DEVICE T merged(T a, T b) { return a + b; }

template <class T, int N> ROOK_DEVICE Vec<T, N> merged(Vec<T, N> a, Vec<T, N> b) {
  repeat<N>([&](int i) { a[i] = merged(a[i], b[i]); });
  return a;
}

// Threads whose indices differ only in `bits` bits, from `low_bit` up.
struct Lanes {
  int low_bit, bits;

  // The fewest bits that tell `count` things apart.
  static int bits_for(Size count) { return std::bit_width(static_cast<std::uint64_t>(greater<Size>(count, 1) - 1)); }

  ROOK_ANYWHERE int count() const { return 1 << bits; }
  ROOK_DEVICE int mine() const { return thread_index() >> low_bit & (count() - 1); }

  // Numbers the block's sets of such threads.
  ROOK_DEVICE int set() const {
    return (thread_index() >> (low_bit + bits) << low_bit) + (thread_index() & ((1 << low_bit) - 1));
  }
};

// How many blocks share each group of results, and where they meet.
struct Split {
  Divisor parts;
  Arrivals* arrivals = nullptr;  // of each group
  std::byte* partials = nullptr;

  // For `groups` of results that take `steps` each, on a chip that runs `resident` blocks at once. Either all blocks
  // run together, or in enough rounds that a short last one costs little.
  static Size wanted(const Chip& chip, Size groups, Size steps, Size resident) {
    if (steps <= chip.target->tuning.most_unsplit_steps) return 1;
    if (groups <= resident) return lesser(steps, resident / groups);
    return groups < 2 * resident ? lesser<Size>(steps / 8, 4) : 1;
  }

  // As near to `wanted` parts as the scratch allows, when each block of `groups` leaves `bytes` there.
  static Split into(Queue& queue, Size wanted, Size groups, Size bytes) {
    if (wanted <= 1 || groups > Counters::capacity<Arrivals>) return {};
    const Size parts = lesser(wanted, Scratch::partial_bytes / (groups * bytes));
    if (parts <= 1) return {};
    queue.plan.parts = parts;
    return {Divisor(parts), Counters(queue).take<Arrivals>(groups), queue.scratch()->partials};
  }
};

// A kernel's `Shared`. Every thread of the block must make the same calls.
template <class Value, int Threads> class Combiner {
 public:
  // The first of the lanes gets the result.
  ROOK_DEVICE Value across_lanes(Value value, Lanes lanes) {
    int distance = 1 << lanes.low_bit, waves = lanes.count();
    const int end = lesser(lanes.count() << lanes.low_bit, wave_width());
    const auto take_in = [&](const Value& other) {
      value = merged(value, other);
      distance *= 2;
      waves /= 2;
    };
    repeat<dpp_bits>([&](int bit) {
      if (distance == 1 << bit && distance < end) take_in(shuffle_xor(value, 1 << bit));
    });
    // NOLINTNEXTLINE(bugprone-infinite-loop): take_in doubles the distance
    while (distance < end) take_in(shuffle(value, lane_index() ^ distance));
    if (waves == 1) return value;

    if (((lanes.mine() << lanes.low_bit) & (distance - 1)) == 0) values_[thread_index()] = value;
    synchronize_block();
    if (lanes.mine() != 0) return value;
    return merge_all(value, values_ + thread_index() + distance, distance, waves - 1, PlainAccess{});
  }

  // True for the one thread whose `value` is then the result: the first of the lanes, in the block that ends last.
  ROOK_DEVICE bool across_blocks(Value& value, Lanes lanes, const Split& split, Size group, Size part) {
    value = across_lanes(value, lanes);
    const auto parts = static_cast<int>(split.parts.value);
    if (parts == 1) return lanes.mine() == 0;

    const int sets = Threads >> lanes.bits;
    auto* partials = reinterpret_cast<Exchanged<Value>*>(in_device_memory(split.partials));
    partials += static_cast<int>(group) * parts * sets + lanes.set();
    if (lanes.mine() == 0) partials[part * sets].store(value);
    const Published published = Published::by_block();
    if (!tell(thread_index() == 0 && arrives_last(split.arrivals[group], parts, published))) return false;

    const int count = count_below(parts - lanes.mine(), lanes.bits, parts);
    value = merge_all({}, partials + lanes.mine() * sets, Threads, count, LoadCoherent{});
    value = across_lanes(value, lanes);
    return lanes.mine() == 0;
  }

  // From the first thread to all, once in a kernel.
  ROOK_DEVICE bool tell(bool is_last) {
    if (thread_index() == 0) last_ = is_last;
    synchronize_block();
    return last_;
  }

 private:
  static ROOK_DEVICE Value merge_all(Value value, const auto* first, int step, int count, auto read) {
    constexpr int at_once = sizeof(Value) <= 16 ? 8 : sizeof(Value) <= 32 ? 4 : 2;
    ROOK_NO_UNROLL
    for (int done = 0; done < count; done += at_once) {
      const auto some = gather<at_once>(first + done * step, step, count - done, read);
      repeat<at_once>([&](int i) { value = merged(value, some[i]); });
    }
    return value;
  }

  Value values_[Threads];
  bool last_;
};

}  // namespace rook
