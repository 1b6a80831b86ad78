// A handle's life, and its stream and modes.
#include "api/handle.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <utility>

#include "api/log.hpp"

using namespace rook;

namespace {

// Decimal, 0x hexadecimal or 0 octal.
std::optional<Size> environment_number(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return {};
  char* end = nullptr;
  errno = 0;
  const Size number = std::strtoll(text, &end, 0);
  if (*end == '\0' && errno == 0 && number >= 0) return number;
  warn(fmt::format("ignoring {}={}: it must be a whole number, zero or more", name, text).c_str());
  return {};
}

// Auxiliary calls are only traced.
template <class... Values> void trace(const Handle* handle, const char* function, const Values&... values) {
  if ((handle->layers & rocblas_layer_mode_log_trace) == 0) return;
  std::string line = function;
  ((line += ',' + text_of(values)), ...);
  write_log(Log::trace, line + ',' + text_of(handle->atomics_mode));
}

// With a `function`, the call is traced.
template <class T> rocblas_status get(Handle* handle, T Handle::* setting, T* value, const char* function = nullptr) {
  return with_handle(handle, [&] {
    if (function != nullptr && value != nullptr) trace(handle, function, handle->*setting);
    return give(value, handle->*setting);
  });
}

template <class T> rocblas_status set(Handle* handle, T Handle::* setting, T value, const char* function = nullptr) {
  return with_handle(handle, [&] {
    if (function != nullptr) trace(handle, function, value);
    return give(&(handle->*setting), value);
  });
}

}  // namespace

_rocblas_handle::_rocblas_handle() : queue(current_chip()), atomics_mode(default_atomics_mode()) {
  if (const auto allowed = environment_number("ROCBLAS_DEFAULT_ATOMICS_MODE")) {
    atomics_mode = *allowed != 0 ? rocblas_atomics_allowed : rocblas_atomics_not_allowed;
  }
  layers = environment_number("ROCBLAS_LAYER").value_or(0);
  check_numerics = environment_number("ROCBLAS_CHECK_NUMERICS").value_or(0);
  queue.force_fma = environment_number("ROCBLAS_FORCE_FMA").value_or(0) != 0;

  const Size initial_size = std::exchange(next_workspace_size(), 0);
  const auto fixed_size = environment_number("ROCBLAS_DEVICE_MEMORY_SIZE");
  const auto owner = fixed_size.value_or(0) != 0 ? Workspace::Owner::library_at_fixed_size : Workspace::Owner::library;
  queue.workspace.replace(owner, fixed_size.value_or(initial_size));
  open_logs(layers);
}

rocblas_status rocblas_create_handle(rocblas_handle* handle) {
  if (handle == nullptr) return rocblas_status_invalid_handle;
  return guarded([&] {
    *handle = new Handle;
    trace(*handle, "rocblas_create_handle");
    return rocblas_status_success;
  });
}

rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
  return with_handle(handle, [&] {
    if (!handle->loans.empty()) return rocblas_status_internal_error;
    trace(handle, "rocblas_destroy_handle");
    const RelaxedCaptureGuard allowed;
    delete handle;
    return rocblas_status_success;
  });
}

rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
  return with_handle(handle, [&] {
    trace(handle, "rocblas_set_stream", stream);
    hipStreamCaptureStatus status{};
    if (stream != nullptr && stream != handle->stream && hipStreamIsCapturing(stream, &status) != hipSuccess) {
      static_cast<void>(hipGetLastError());
      return rocblas_status_invalid_value;
    }
    // Both name one stream, but ROCm may crash on an event that was recorded under the second name.
    handle->queue.stream = stream == hipStreamLegacy ? nullptr : stream;
    return give(&handle->stream, stream);
  });
}

rocblas_status rocblas_get_stream(rocblas_handle handle, hipStream_t* stream) {
  return get(handle, &Handle::stream, stream, __func__);
}

rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode pointer_mode) {
  if (handle != nullptr) handle->queue.host_pointers = pointer_mode == rocblas_pointer_mode_host;
  return set(handle, &Handle::pointer_mode, pointer_mode, __func__);
}
rocblas_status rocblas_get_pointer_mode(rocblas_handle handle, rocblas_pointer_mode* pointer_mode) {
  return get(handle, &Handle::pointer_mode, pointer_mode, __func__);
}

rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode atomics_mode) {
  return set(handle, &Handle::atomics_mode, atomics_mode, __func__);
}
rocblas_status rocblas_get_atomics_mode(rocblas_handle handle, rocblas_atomics_mode* atomics_mode) {
  return get(handle, &Handle::atomics_mode, atomics_mode, __func__);
}

rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode math_mode) {
  if (math_mode == rocblas_default_math) return set(handle, &Handle::math_mode, math_mode, __func__);
  return with_handle(handle, [&] {
    trace(handle, "rocblas_set_math_mode", math_mode, "is not supported");
    return rocblas_status_success;
  });
}
rocblas_status rocblas_get_math_mode(rocblas_handle handle, rocblas_math_mode* math_mode) {
  return get(handle, &Handle::math_mode, math_mode, __func__);
}

rocblas_status rocblas_set_performance_metric(rocblas_handle handle, rocblas_performance_metric metric) {
  return set(handle, &Handle::performance_metric, metric);
}
rocblas_status rocblas_get_performance_metric(rocblas_handle handle, rocblas_performance_metric* metric) {
  return get(handle, &Handle::performance_metric, metric);
}

rocblas_status rocblas_set_batch_alpha_stride(rocblas_handle handle, rocblas_stride alpha_stride) {
  return set(handle, &Handle::alpha_stride, alpha_stride);
}
rocblas_status rocblas_get_batch_alpha_stride(rocblas_handle handle, rocblas_stride* alpha_stride) {
  return get(handle, &Handle::alpha_stride, alpha_stride);
}

rocblas_status rocblas_set_batch_beta_stride(rocblas_handle handle, rocblas_stride beta_stride) {
  return set(handle, &Handle::beta_stride, beta_stride);
}
rocblas_status rocblas_get_batch_beta_stride(rocblas_handle handle, rocblas_stride* beta_stride) {
  return get(handle, &Handle::beta_stride, beta_stride);
}

rocblas_status rocblas_set_start_stop_events(rocblas_handle handle, hipEvent_t start, hipEvent_t stop) {
  if (handle == nullptr) return rocblas_status_invalid_handle;
  handle->queue.gemm_start = start;
  return give(&handle->queue.gemm_stop, stop);
}

rocblas_status rocblas_set_solution_fitness_query(rocblas_handle handle, double* fitness) {
  if (handle == nullptr) return rocblas_status_invalid_handle;
  if (fitness != nullptr) *fitness = -DBL_MAX;
  return give(&handle->queue.gemm_fitness, fitness);
}

void rocblas_initialize() {
  guarded([] {
    const RelaxedCaptureGuard allowed;
    current_chip();
    must(hipFree(nullptr));  // starts the runtime on this device
    return rocblas_status_success;
  });
}

// In no public header, as in rocBLAS.
extern "C" ROCBLAS_EXPORT void rocblas_shutdown() { flush_profile(); }

void rocblas_abort() {
  flush_profile();
  std::abort();
}
