#include "runtime/stream_fence.hpp"

#include <algorithm>
#include <utility>

#include "runtime/arena.hpp"

namespace rook {
namespace {

constexpr std::size_t most_uses = 256;
constexpr int most_ranges_of_stream = 4;  // some programs lend other memory for every call

}  // namespace

void StreamFence::begin_use(hipStream_t stream, Range range) {
  if (current_ != nullptr) return;
  const std::uint64_t identity = stream_identity(stream);
  bool must_wait_on_host = std::exchange(is_lost_, false) || uses_.size() > most_uses;
  for (const Use& use : uses_) {
    if (use.stream == identity || !use.range.meets(range)) continue;
    // ROCm refuses to wait for an event while the stream that recorded it is capturing.
    must_wait_on_host |= !use.has_end || !succeeds(hipStreamWaitEvent(stream, use.end.get(), 0));
  }
  if (must_wait_on_host) wait_for_device(chip_);

  // This use's event will stand for those that it covers.
  use_for(identity, range);  // which may throw, and so comes before anything is forgotten
  std::erase_if(
      uses_, [&](const Use& use) { return use.stream != identity && (must_wait_on_host || range.covers(use.range)); });
  current_ = &use_for(identity, range);
}

StreamFence::Use& StreamFence::use_for(std::uint64_t stream, Range range) {
  int count = 0;
  for (Use& use : uses_) {
    if (use.stream != stream) continue;
    if (use.range == range) return use;
    if (++count < most_ranges_of_stream) continue;
    use.range = {std::min(range.begin, use.range.begin), std::max(range.end, use.range.end)};
    return use;
  }
  hipEvent_t event = nullptr;
  must(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  Event end(event);
  return uses_.emplace_back(Use{stream, range, std::move(end)});
}

void StreamFence::end_use(hipStream_t stream, bool goes_on) noexcept {
  if (Use* use = std::exchange(current_, nullptr))
    use->has_end = !goes_on && succeeds(hipEventRecord(use->end.get(), stream));
}

}  // namespace rook
