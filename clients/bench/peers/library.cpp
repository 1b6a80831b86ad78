// Another librocblas.so, such as AMD's, loaded beside ours.
#include <dlfcn.h>

#include <array>
#include <filesystem>

#include "bench/peer.hpp"
#include "common/device.hpp"
#include "common/text.hpp"

namespace rook::client {

Peer open_library(const std::string& path, hipStream_t stream) {
  // Deep binding keeps its calls of its own exports from landing in ours. It stays loaded, as its kernels must.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (library == nullptr) fail("--peer takes cublas or the path of a librocblas.so: ", dlerror());
  const auto twin = [library, path]<class Signature>(Signature* ours, const char* name) {
    auto* theirs = reinterpret_cast<Signature*>(dlsym(library, name));
    if (theirs == nullptr) fail("The peer ", path, " has no ", name);
    if (theirs == ours) fail("The peer ", path, " is the library that the bench itself uses");
    return theirs;
  };
  const auto create = twin(rocblas_create_handle, "rocblas_create_handle");
  if (void* theirs = dlsym(library, "hipFree"); theirs != dlsym(RTLD_DEFAULT, "hipFree"))
    fail("The peer ", path, " uses another HIP runtime than this build");

  rocblas_handle created = nullptr;
  check(create(&created), "The peer's rocblas_create_handle");
  const std::shared_ptr<_rocblas_handle> handle(created, twin(rocblas_destroy_handle, "rocblas_destroy_handle"));
  check(twin(rocblas_set_stream, "rocblas_set_stream")(created, stream), "The peer's rocblas_set_stream");
  std::array<char, 256> version{};
  check(twin(rocblas_get_version_string, "rocblas_get_version_string")(version.data(), version.size()));
  return {
      concat("rocBLAS ", version.data(), " at ", path),
      [handle, set = twin(rocblas_set_pointer_mode, "rocblas_set_pointer_mode")](bool on_device) {
        check(set(handle.get(), on_device ? rocblas_pointer_mode_device : rocblas_pointer_mode_host));
      },
      [handle, library](const Call& call) -> std::function<void()> {
        void* address = dlsym(library, std::string(call.function->name).c_str());
        if (address == nullptr) return {};
        return [handle, call, address] {
          const rocblas_status status = call.function->thunk(address, handle.get(), call.words.data());
          if (status != rocblas_status_perf_degraded) check(status, "The peer");
        };
      },
  };
}

}  // namespace rook::client
