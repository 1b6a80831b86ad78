// Owners of HIP and rocBLAS resources. Failures throw.
#pragma once

#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace rook::client {

void check(hipError_t error, std::string_view doing = "A HIP call");
void check(rocblas_status status, std::string_view doing = "A rocBLAS call");

std::string_view backend();  // amd, cuda or host
inline bool on_gpu() { return backend() != "host"; }
std::string device_name();

size_t free_device_memory();

// Throws, saying what is needed, unless that much memory is to be had.
void require_memory(double device_bytes, double host_bytes);

template <auto release> struct Releaser {
  void operator()(auto* resource) const { static_cast<void>(release(resource)); }
};

template <class Pointer, auto release> using Owner = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<release>>;
using DeviceMemory = Owner<std::byte*, hipFree>;
using Stream = Owner<hipStream_t, hipStreamDestroy>;
using Event = Owner<hipEvent_t, hipEventDestroy>;

DeviceMemory allocate(size_t bytes, bool managed = false);
DeviceMemory upload(const void* from, size_t bytes);
void copy_bytes(void* to, const void* from, size_t bytes);         // between any two kinds of memory
void queue_copy(void* to, const void* from, size_t bytes);         // on the null stream, so `from` must last
void repeat(std::byte* memory, size_t first_bytes, size_t bytes);  // fills device memory with copies of its start
Stream make_stream(unsigned flags = hipStreamDefault);
Event make_event();

// Device memory that one case after another uses.
class Arena {
 public:
  std::byte* take(double bytes);  // what was taken before is lost

 private:
  DeviceMemory memory_;
  double size_ = 0;
};

// A rocBLAS handle on a stream of its own, and the user's workspace if there is one.
class Handle {
 public:
  explicit Handle(size_t workspace_bytes = 0);
  operator rocblas_handle() const { return handle_.get(); }
  [[nodiscard]] hipStream_t stream() const { return stream_.get(); }
  void set_device_mode(bool device_mode) const;

 private:
  Stream stream_ = make_stream();
  DeviceMemory workspace_;
  Owner<rocblas_handle, rocblas_destroy_handle> handle_;
};

}  // namespace rook::client
