// Inside the library a failure is an exception. Every export turns it back into a status.
#pragma once

#include <hip/hip_runtime_api.h>
#include <rocblas/internal/rocblas-types.h>

#include <new>

namespace rook {

struct Error {
  rocblas_status status;
};

// The base of what owns a resource, or undoes something at its end.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

[[noreturn]] void throw_runtime_error(hipError_t error);

// Throws unless a call of the HIP runtime succeeded.
inline void must(hipError_t error) {
  if (error != hipSuccess) throw_runtime_error(error);
}

// For a call whose failure the caller can do something about.
inline bool succeeds(hipError_t error) {
  if (error != hipSuccess) static_cast<void>(hipGetLastError());
  return error == hipSuccess;
}

// For clean-up, which has nobody to report to.
inline void ignore(hipError_t error) { succeeds(error); }

// Prints one line on stderr.
void warn(const char* message, const char* detail = "");

template <class Action> rocblas_status guarded(Action&& action) noexcept {
  try {
    return action();
  } catch (const Error& error) {
    return error.status;
  } catch (const std::bad_alloc&) {
    return rocblas_status_memory_error;
  } catch (...) {
    return rocblas_status_internal_error;
  }
}

}  // namespace rook
