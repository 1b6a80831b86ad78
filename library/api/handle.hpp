#pragma once

#include <rocblas/rocblas.h>

#include <memory>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/queue.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the tag is part of the ABI
struct _rocblas_handle {
  _rocblas_handle();

  rook::Queue queue;
  hipStream_t stream = nullptr;  // as the user named it
  rocblas_pointer_mode pointer_mode = rocblas_pointer_mode_host;
  rocblas_atomics_mode atomics_mode;
  rocblas_math_mode math_mode = rocblas_default_math;
  rocblas_performance_metric performance_metric = rocblas_default_performance_metric;
  rook::Size alpha_stride = 0, beta_stride = 0;
  unsigned layers = 0;          // rocblas_layer_mode bits
  unsigned check_numerics = 0;  // rocblas_check_numerics_mode bits

  // Kept for rocSOLVER.
  std::vector<rocblas_device_malloc_base*> loans;  // of workspace, oldest first
  std::shared_ptr<void> solver_data;
  std::unique_ptr<hipDeviceProp_t> device_properties;
};

namespace rook {

using Handle = _rocblas_handle;

// The frame of an export that takes a handle.
template <class Action> rocblas_status with_handle(Handle* handle, Action&& action) noexcept {
  return handle == nullptr ? rocblas_status_invalid_handle : guarded(action);
}

template <class T, class Value> rocblas_status give(T* destination, const Value& value) {
  if (destination == nullptr) return rocblas_status_invalid_pointer;
  *destination = value;
  return rocblas_status_success;
}

// The size that rocblas_device_malloc_set_default_memory_size left for this thread's next handle.
Size& next_workspace_size();

// The only default that differs between the ABIs.
rocblas_atomics_mode default_atomics_mode();

}  // namespace rook
