// Pinned memory through which a kernel hands a few results to the host, with no copy and no synchronization.
#pragma once

#include "arch/portability.hpp"
#include "runtime/error.hpp"

namespace rook {

// Every word carries four bytes of a result and a mark that it has arrived, so neither side needs a fence.
class PinnedResults : Immovable {
 public:
  ~PinnedResults();

  // The arguments are the number of results, and the bytes of each.
  static bool holds(Size count, int bytes) { return count <= capacity / words_for(bytes); }
  void* emptied(Size count, int bytes);  // the address for post()
  void collect(void* results, Size count, int bytes, hipStream_t stream) const;

  template <class Value> static ROOK_DEVICE void post(void* address, Size index, Value value) {
    constexpr int words = words_for(sizeof value);
    std::uint32_t payload[words] = {};
    __builtin_memcpy(payload, &value, sizeof value);
    repeat<words>([&](int i) { static_cast<volatile Word*>(address)[index * words + i] = arrived | payload[i]; });
  }

 private:
  using Word = std::uint64_t;
  static constexpr Word arrived = Word{1} << 32;
  static constexpr Size capacity = 512;
  static ROOK_ANYWHERE constexpr int words_for(int bytes) { return divide_up(bytes, 4); }

  Word* words_ = nullptr;
};

// Waits for a stream's work without keeping a core busy.
void wait_asleep(hipStream_t stream);

}  // namespace rook
