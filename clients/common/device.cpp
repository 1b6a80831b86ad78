#include "common/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <iomanip>

#include "common/text.hpp"

namespace rook::client {

void check(hipError_t error, std::string_view doing) {
  if (error != hipSuccess) fail(doing, " failed: ", hipGetErrorString(error));
}

void check(rocblas_status status, std::string_view doing) {
  if (status != rocblas_status_success) fail(doing, " returned ", rocblas_status_to_string(status));
}

std::string_view backend() { return ROOK_BACKEND_NAME; }

std::string device_name() {
  int device = 0;
  hipDeviceProp_t properties{};
  check(hipGetDevice(&device));
  check(hipGetDeviceProperties(&properties, device));
  return concat(properties.name, " (", properties.gcnArchName, ')');
}

size_t free_device_memory() {
  size_t free = 0;
  size_t total = 0;
  check(hipMemGetInfo(&free, &total));
  return free;
}

void require_memory(double device_bytes, double host_bytes) {
  const auto require = [](double needed, double available, std::string_view kind) {
    if (needed <= available) return;
    fail(std::setprecision(4), "The problem needs ", needed / 0x1p30, " GiB of ", kind, " memory, and there are ",
         available / 0x1p30, " GiB");
  };
  if (device_bytes + host_bytes < 0x1p26) return;  // asking the device takes longer than a small test
  require(device_bytes, static_cast<double>(free_device_memory()), "device");
  require(host_bytes + (on_gpu() ? 0 : device_bytes),
          static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), "host");
}

DeviceMemory allocate(size_t bytes, bool managed) {
  void* memory = nullptr;
  bytes = std::max<size_t>(bytes, 1);
  check(managed ? hipMallocManaged(&memory, bytes, hipMemAttachGlobal) : hipMalloc(&memory, bytes),
        "Allocating device memory");
  return DeviceMemory(static_cast<std::byte*>(memory));
}

DeviceMemory upload(const void* from, size_t bytes) {
  DeviceMemory memory = allocate(bytes);
  copy_bytes(memory.get(), from, bytes);
  return memory;
}

void copy_bytes(void* to, const void* from, size_t bytes) {
  if (bytes > 0) check(hipMemcpy(to, from, bytes, hipMemcpyDefault), "A copy");
}

void queue_copy(void* to, const void* from, size_t bytes) {
  if (bytes > 0) check(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, nullptr), "A copy");
}

void repeat(std::byte* memory, size_t first_bytes, size_t bytes) {
  for (size_t done = first_bytes; done < bytes; done *= 2)
    copy_bytes(memory + done, memory, std::min(done, bytes - done));
}

Stream make_stream(unsigned flags) {
  hipStream_t stream = nullptr;
  check(hipStreamCreateWithFlags(&stream, flags), "Opening the device");
  return Stream(stream);
}

Event make_event() {
  hipEvent_t event = nullptr;
  check(hipEventCreate(&event));
  return Event(event);
}

std::byte* Arena::take(double bytes) {
  if (bytes > size_) {
    memory_.reset();
    size_ = 0;
    require_memory(bytes, 0);
    memory_ = allocate(static_cast<size_t>(bytes));
    size_ = bytes;
  }
  return memory_.get();
}

Handle::Handle(size_t workspace_bytes) {
  rocblas_handle handle = nullptr;
  check(rocblas_create_handle(&handle), "rocblas_create_handle");
  handle_.reset(handle);
  check(rocblas_set_stream(handle, stream()));
  if (workspace_bytes == 0) return;
  require_memory(static_cast<double>(workspace_bytes), 0);
  workspace_ = allocate(workspace_bytes);
  check(hipMemset(workspace_.get(), 0xff, workspace_bytes));  // the library may assume nothing about its content
  check(rocblas_set_workspace(handle, workspace_.get(), workspace_bytes));
}

void Handle::set_device_mode(bool device_mode) const {
  check(rocblas_set_pointer_mode(*this, device_mode ? rocblas_pointer_mode_device : rocblas_pointer_mode_host));
}

}  // namespace rook::client
