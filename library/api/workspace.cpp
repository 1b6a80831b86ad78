// The exports that set, measure and lend a handle's workspace.
#include <cstdarg>
#include <memory>
#include <numeric>
#include <vector>

#include "api/handle.hpp"

using namespace rook;
using Owner = Workspace::Owner;

// NOLINTNEXTLINE(readability-identifier-naming): the tag is part of the ABI
struct rocblas_device_malloc_base {
  rocblas_device_malloc_base(Handle& handle, Size bytes) : handle(handle), lease(handle.queue, bytes, Purpose::loan) {}

  Handle& handle;
  Queue::Lease lease;
  std::vector<void*> buffers;
  bool is_freed = false;
};

namespace {

// The cap keeps sums of sizes from overflowing, and no device has that much.
Size rounded(size_t bytes) {
  return round_up(static_cast<Size>(lesser(bytes, size_t{1} << 50)), Workspace::loan_alignment);
}

std::vector<Size> read_sizes(size_t count, va_list arguments) {
  std::vector<Size> sizes(count);
  for (Size& size : sizes) size = rounded(va_arg(arguments, size_t));
  return sizes;
}

Size sum(const std::vector<Size>& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

rocblas_status replace(Handle* handle, Owner owner, Size bytes, void* memory = nullptr) {
  return with_handle(handle, [&] {
    handle->queue.workspace.replace(bytes == 0 ? Owner::library : owner, bytes, bytes == 0 ? nullptr : memory);
    return rocblas_status_success;
  });
}

}  // namespace

Size& rook::next_workspace_size() {
  static thread_local Size size = 0;
  return size;
}

void rocblas_device_malloc_set_default_memory_size(size_t size) { next_workspace_size() = rounded(size); }

rocblas_status rocblas_set_workspace(rocblas_handle handle, void* addr, size_t size) {
  return replace(handle, Owner::user, addr == nullptr ? 0 : static_cast<Size>(lesser<size_t>(size, INT64_MAX)), addr);
}

rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size) {
  return replace(handle, Owner::library_at_fixed_size, rounded(size));
}

rocblas_status rocblas_get_device_memory_size(rocblas_handle handle, size_t* size) {
  return with_handle(handle, [&] { return give(size, handle->queue.workspace.size()); });
}

bool rocblas_is_managing_device_memory(rocblas_handle handle) {
  return handle != nullptr && handle->queue.workspace.owner() == Owner::library;
}

bool rocblas_is_user_managing_device_memory(rocblas_handle handle) {
  return handle != nullptr && handle->queue.workspace.owner() == Owner::library_at_fixed_size;
}

bool rocblas_is_device_memory_size_query(rocblas_handle handle) { return handle != nullptr && handle->queue.sizing(); }

rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle) {
  return with_handle(handle, [&] {
    if (handle->queue.sizing()) return rocblas_status_size_query_mismatch;
    handle->queue.wanted_bytes = 0;
    return rocblas_status_success;
  });
}

rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t* size) {
  return with_handle(handle, [&] {
    auto& wanted = handle->queue.wanted_bytes;
    if (!wanted) return rocblas_status_size_query_mismatch;
    const rocblas_status status = give(size, *wanted);
    if (status == rocblas_status_success) wanted.reset();
    return status;
  });
}

rocblas_status rocblas_set_optimal_device_memory_size_impl(rocblas_handle handle, size_t count, ...) {
  va_list arguments;
  va_start(arguments, count);
  const rocblas_status status = with_handle(handle, [&] {
    auto& wanted = handle->queue.wanted_bytes;
    if (!wanted) return rocblas_status_size_query_mismatch;
    const Size bytes = sum(read_sizes(count, arguments));
    if (bytes <= *wanted) return rocblas_status_size_unchanged;
    wanted = bytes;
    return rocblas_status_size_increased;
  });
  va_end(arguments);
  return status;
}

rocblas_status rocblas_device_malloc_alloc(rocblas_handle handle, rocblas_device_malloc_base** res, size_t count, ...) {
  va_list arguments;
  va_start(arguments, count);
  const rocblas_status status = with_handle(handle, [&] {
    if (res == nullptr) return rocblas_status_invalid_pointer;
    if (count == 0) return rocblas_status_invalid_size;
    *res = nullptr;
    const std::vector<Size> sizes = read_sizes(count, arguments);
    const Queue::Call call(handle->queue);
    auto loan = std::make_unique<rocblas_device_malloc_base>(*handle, sum(sizes));
    std::byte* next = loan->lease.data;
    if (next == nullptr) return rocblas_status_memory_error;
    for (const Size size : sizes) {
      loan->buffers.push_back(size == 0 ? nullptr : next);
      next += size;
    }
    handle->loans.push_back(loan.get());
    return give(res, loan.release());
  });
  va_end(arguments);
  return status;
}

bool rocblas_device_malloc_success(rocblas_device_malloc_base* ptr) { return ptr != nullptr; }

rocblas_status rocblas_device_malloc_get(rocblas_device_malloc_base* ptr, size_t index, void** res) {
  if (ptr == nullptr || index >= ptr->buffers.size()) return rocblas_status_invalid_pointer;
  return give(res, ptr->buffers[index]);
}

rocblas_status rocblas_device_malloc_ptr(rocblas_device_malloc_base* ptr, void** res) {
  return rocblas_device_malloc_get(ptr != nullptr && ptr->buffers.size() == 1 ? ptr : nullptr, 0, res);
}

rocblas_status rocblas_device_malloc_free(rocblas_device_malloc_base* ptr) {
  if (ptr == nullptr) return rocblas_status_success;
  const Queue::Call call(ptr->handle.queue);
  // The workspace is a stack, so a loan's memory comes back only with that of all later ones.
  ptr->is_freed = true;
  for (auto& loans = ptr->handle.loans; !loans.empty() && loans.back()->is_freed; loans.pop_back()) delete loans.back();
  return rocblas_status_success;
}
