// Orders the uses that several streams make of some memory. It touches only the stream that it is given, so users may
// change and destroy streams freely.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/chip.hpp"
#include "runtime/error.hpp"

namespace rook {

class StreamFence {
 public:
  struct Range {
    std::uintptr_t begin = 0, end = UINTPTR_MAX;

    bool operator==(const Range&) const = default;
    bool meets(Range other) const { return begin < other.end && other.begin < end; }
    bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
  };

  explicit StreamFence(const Chip& chip) : chip_(chip) {}

  // Makes the stream wait for all earlier uses of that range on other streams.
  void begin_use(hipStream_t stream, Range range);
  void begin_use(hipStream_t stream) { begin_use(stream, Range{}); }

  // A use that `goes_on` has work that the library does not see, and so no event. Does nothing without a begin_use.
  void end_use(hipStream_t stream, bool goes_on = false) noexcept;

  // Says that any stream may have used the memory.
  void lose_track() noexcept { is_lost_ = true; }

 private:
  struct EventDeleter {
    void operator()(hipEvent_t event) const { ignore(hipEventDestroy(event)); }
  };
  using Event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, EventDeleter>;

  // What one stream has done with a range.
  struct Use {
    std::uint64_t stream;
    Range range;
    Event end;
    bool has_end = false;  // whether the event was recorded after all of it
  };

  Use& use_for(std::uint64_t stream, Range range);

  const Chip& chip_;
  std::vector<Use> uses_;
  Use* current_ = nullptr;
  bool is_lost_ = false;
};

}  // namespace rook
