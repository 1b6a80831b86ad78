#include "runtime/pinned_results.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "runtime/arena.hpp"
#include "runtime/error.hpp"

namespace rook {

PinnedResults::~PinnedResults() {
  if (words_ != nullptr) ignore(hipHostFree(words_));
}

void* PinnedResults::emptied(Size count, int bytes) {
  if (words_ == nullptr) {
    const RelaxedCaptureGuard allowed;
    must(hipHostMalloc(&words_, capacity * sizeof(Word), hipHostMallocMapped | hipHostMallocCoherent));
  }
  std::fill_n(words_, count * words_for(bytes), 0);
  return words_;
}

void PinnedResults::collect(void* results, Size count, int bytes, hipStream_t stream) const {
  // Waking up costs tens of microseconds, which is little after this long. A kernel that failed is noticed then too.
  constexpr std::chrono::milliseconds patience{1};
  const auto give_up = std::chrono::steady_clock::now() + patience;
  const int piece = lesser(bytes, 4);
  for (Size i = 0; i < count * words_for(bytes); ++i) {
    const std::atomic_ref word(words_[i]);
    while (word == 0 && std::chrono::steady_clock::now() < give_up) {
    }
    if (word == 0) wait_asleep(stream);
    if (word == 0) throw Error{rocblas_status_internal_error};
    const auto payload = static_cast<std::uint32_t>(word);
    std::memcpy(static_cast<char*>(results) + i * piece, &payload, piece);
  }
}

void wait_asleep(hipStream_t stream) {
  const RelaxedCaptureGuard allowed;
  hipEvent_t done = nullptr;
  if (!succeeds(hipEventCreateWithFlags(&done, hipEventBlockingSync | hipEventDisableTiming))) {
    return must(hipStreamSynchronize(stream));  // else the kernel could post its results during the next call
  }
  hipError_t error = hipEventRecord(done, stream);
  if (error == hipSuccess) error = hipEventSynchronize(done);
  ignore(hipEventDestroy(done));
  must(error);
}

}  // namespace rook
