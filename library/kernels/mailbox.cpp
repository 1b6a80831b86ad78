#include "kernels/mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "arch/error.hpp"
#include "kernels/arena.hpp"

namespace rook {

Mailbox::~Mailbox() {
  if (words_ != nullptr) ignore(hipHostFree(words_));
}

void* Mailbox::emptied(Size count, int bytes) {
  if (words_ == nullptr) {
    const BesideCaptures allowed;
    must(hipHostMalloc(&words_, capacity * sizeof(Word), hipHostMallocMapped | hipHostMallocCoherent));
  }
  std::fill_n(words_, count * words_for(bytes), 0);
  return words_;
}

void Mailbox::collect(void* results, Size count, int bytes, hipStream_t stream) const {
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
  const BesideCaptures allowed;
  hipEvent_t done = nullptr;
  if (const hipError_t error = hipEventCreateWithFlags(&done, hipEventBlockingSync | hipEventDisableTiming);
      error != hipSuccess) {
    ignore(error);
    return must(hipStreamSynchronize(stream));  // else the kernel could post its results during the next call
  }
  hipError_t error = hipEventRecord(done, stream);
  if (error == hipSuccess) error = hipEventSynchronize(done);
  ignore(hipEventDestroy(done));
  must(error);
}

}  // namespace rook
