// Stand-in for the three AMD libraries that the prebuilt rocblas-test and rocblas-bench load:
// librocblas.so.4, libamdhip64.so.6 and librocm_smi64.so.1 are all links to this one object.
// Each import not defined here gets a generated trampoline (adapter.py),
// which jumps to the function of the same name in $ROOK_CONFORMANCE_LIBDIR.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <string>

// The generated table: one entry per trampoline, ended by a null name.
struct Forward {
  void* target;
  const char* name;
};
extern "C" __attribute__((visibility("hidden"))) Forward forwards[];

namespace {

constexpr int blas_not_implemented = 2, blas_internal_error = 6;  // rocblas_status
constexpr int hip_not_supported = 801, hip_host_to_device = 1;
void *blas, *hip;

[[noreturn]] void give_up(const std::string& cause) {
  fprintf(stderr, "adapter: %s\n", cause.c_str());
  _exit(1);
}

// DEEPBIND keeps the library's calls to its own exports from coming back through this file.
void* open_library(const char* name) {
  const char* dir = getenv("ROOK_CONFORMANCE_LIBDIR");
  void* lib = dlopen((std::string(dir ? dir : ".") + "/" + name).c_str(), RTLD_NOW | RTLD_DEEPBIND);
  if (!lib) give_up(dlerror());
  return lib;
}

// A function that no case can do without.
template <class... Args> int call(void* lib, const char* name, Args... args) {
  void* f = dlsym(lib, name);
  if (!f) give_up(std::string("missing ") + name);
  return reinterpret_cast<int (*)(Args...)>(f)(args...);
}

__attribute__((constructor)) void resolve_forwards() {
  hip = open_library("libminihip.so");
  blas = open_library("librocblas.so");
  for (Forward* f = forwards; f->name; ++f) f->target = dlsym(f->name[0] == 'h' ? hip : blas, f->name);
}

// The handle that the tests see. Their inline code reads and writes fields of AMD's private
// struct; those land in the padding, where zero means no numerics checks and strict tolerances.
struct Handle {
  void* real;
  bool used;  // set by the trampolines
  char padding[1024];
};

struct Dim3 {
  unsigned x, y, z;
};
auto& kernel_names() {
  static std::map<const void*, std::string> names;
  return names;
}

// One random value in [-0.5, 0.5), or from 1 to 10, as the bytes of the mangled type; empty if unknown.
std::string random_element(const std::string& type, bool integer) {
  static std::minstd_rand rng;
  auto bytes = [](auto v) { return std::string(reinterpret_cast<char*>(&v), sizeof v); };
  auto is = [&](const char* name) { return type.starts_with(name); };
  float v = integer || is("a") || is("i") ? 1 + rng() % 10 : rng() % 4096 / 4096.f - 0.5f;
  if (is("f")) return bytes(v);
  if (is("d")) return bytes(double(v));
  if (is("a")) return bytes(int8_t(v));
  if (is("i")) return bytes(int32_t(v));
  if (is("DF16_")) return bytes(_Float16(v));
  if (is("16rocblas_bfloat16")) return bytes(v).substr(2);
  if (is("19rocblas_complex_numI"))
    return random_element(type.substr(22), integer) + random_element(type.substr(22), integer);
  return {};
}

}  // namespace

// rocBLAS: public functions that a plain trampoline cannot serve.

extern "C" {

// Reached from a trampoline that has no target. The runner fails every case that prints this.
int adapter_missing(const Forward* f) {
  fprintf(stderr, "adapter: missing %s\n", f->name);
  return f->name[0] == 'h' ? hip_not_supported : blas_not_implemented;
}

int rocblas_create_handle(Handle** out) {
  if (!out) return call(blas, "rocblas_create_handle", out);
  auto handle = std::make_unique<Handle>();
  int status = call(blas, "rocblas_create_handle", &handle->real);
  if (!status) *out = handle.release();
  return status;
}

int rocblas_destroy_handle(Handle* handle) {
  std::unique_ptr<Handle> owner(handle);
  // Lets the runner tell a real pass from a case that returned before computing anything.
  if (handle && handle->used && getenv("ROOK_CONFORMANCE_REPORT_USE")) fputs("adapter: handle was used\n", stderr);
  return call(blas, "rocblas_destroy_handle", handle ? handle->real : nullptr);
}

// The clients use these results unchecked, so "not implemented" is no answer.
int rocblas_get_version_string_size(size_t* size) { return call(blas, __func__, size); }
int rocblas_get_version_string(char* text, size_t size) { return call(blas, __func__, text, size); }
static const char* describe(void* lib, const char* name, int code) {
  auto f = reinterpret_cast<const char* (*)(int)>(dlsym(lib, name));
  static thread_local std::string number;
  return f ? f(code) : (number = "status " + std::to_string(code)).c_str();
}
const char* rocblas_status_to_string(int status) { return describe(blas, __func__, status); }
const char* hipGetErrorName(int error) { return describe(hip, __func__, error); }
const char* hipGetErrorString(int error) { return describe(hip, __func__, error); }
void rocblas_abort() { abort(); }

// HIP and ROCm SMI: what only the clients need.

int hipGetDevicePropertiesR0600(char* properties, int) {
  size_t free_bytes;
  memset(properties, 0, 1472);  // sizeof(hipDeviceProp_t); name is at 0, totalGlobalMem at 288
  strcpy(properties, "library under test");
  return call(hip, "hipMemGetInfo", &free_bytes, properties + 288);
}
int hipDeviceGetAttribute(int* value, int attribute, int) {
  constexpr int managed_memory = 24;
  *value = attribute == managed_memory;
  return 0;
}
int hipRuntimeGetVersion(int* version) {
  *version = 60400000;
  return 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): HIP chose these names
void* __hipRegisterFatBinary(void* binary) { return binary; }
void __hipUnregisterFatBinary(void*) {}
void __hipRegisterFunction(void*, const void* stub, const char* name) { kernel_names()[stub] = name; }
static thread_local Dim3 pushed_grid;
int __hipPushCallConfiguration(Dim3 grid, Dim3, size_t, void*) {
  pushed_grid = grid;
  return 0;
}
int __hipPopCallConfiguration(Dim3* grid, Dim3*, size_t*, void**) {
  *grid = pushed_grid;
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// No selected test launches a kernel. rocblas-bench launches one to fill gemm_ex's matrices
// before timing, and never checks the product, so any random values of like size will do.
int hipLaunchKernel(const void* stub, Dim3 grid, Dim3, void** args, size_t, void*) {
  const std::string &name = kernel_names()[stub], fill = "_ZL26rocblas_init_matrix_kernelILi16ELi16E";
  std::string type = name.starts_with(fill) ? name.substr(fill.size()) : "";
  bool integer = name.find("rand_int") != std::string::npos;
  size_t size = random_element(type, integer).size();
  if (size == 0) give_up("cannot run kernel " + name);

  int64_t rows = *static_cast<int*>(args[1]), columns = *static_cast<int*>(args[2]);
  auto wide = [&](int i) { return *static_cast<int64_t*>(args[i]); };
  int64_t offset = wide(4), lda = wide(5), stride = wide(6), spare = 1 << 16;
  std::string pool;  // each column is a different window on this
  while (pool.size() < (rows + spare) * size) pool += random_element(type, integer);
  for (int64_t b = 0; b < grid.z; ++b)
    for (int64_t j = 0; j < columns; ++j) {
      char* column = *static_cast<char**>(args[3]) + (offset + b * stride + j * lda) * size;
      const char* window = &pool[(b * columns + j) * 7919 % spare * size];
      if (int error = call(hip, "hipMemcpy", column, window, rows * size, hip_host_to_device)) return error;
    }
  return 0;
}

// rocblas-bench looks its device up by PCI address, which is 0 in the properties above.
int rsmi_init(uint64_t) { return 0; }
int rsmi_num_monitor_devices(uint32_t* count) {
  *count = 1;
  return 0;
}
int rsmi_dev_pci_id_get(uint32_t, uint64_t* address) {
  *address = 0;
  return 0;
}

// The logging tests name their files /tmp/rocblas-XXXXXX; keep them with the run's results.
int mkostemp(char* pattern, int flags) {
  if (!strcmp(pattern, "/tmp/rocblas-XXXXXX")) strcpy(pattern, "./logging-XXXXXX");
  return mkostemps(pattern, 0, flags);
}

}  // extern "C"

// rocBLAS: the private C++ symbols that ordinary cases use.

enum hipError_t : int;          // NOLINT(readability-identifier-naming): mangled into imports
enum rocblas_math_mode_ : int;  // NOLINT(readability-identifier-naming): mangled into imports
int rocblas_internal_convert_hip_to_rocblas_status(hipError_t e) { return e ? blas_internal_error : 0; }
int rocblas_internal_convert_hip_to_rocblas_status_and_log(hipError_t e) {
  if (e) fprintf(stderr, "adapter: HIP error %s\n", hipGetErrorName(e));
  return rocblas_internal_convert_hip_to_rocblas_status(e);
}

// Only chooses among cases: gfx90a has the largest set of cases with huge sizes.
std::string rocblas_internal_get_arch_name() { return "gfx90a"; }
// The xf32 cases ask the handle which math mode took effect, so they suit any library.
bool rocblas_internal_tensile_supports_xdl_math_op(rocblas_math_mode_) { return true; }
bool rocblas_internal_tensile_debug_skip_launch() { return false; }
std::atomic_bool& rocblas_internal_tensile_is_initialized() {
  static std::atomic_bool never;
  return never;
}

// The clients' output stream. Their inline code fixes this layout.
class rocblas_internal_ostream {
  std::ostringstream text;
  std::shared_ptr<int> fd;  // null when the stream only builds a string
  bool formats[2] = {};

 public:
  explicit rocblas_internal_ostream(int);
  virtual ~rocblas_internal_ostream();
  void flush();
};
rocblas_internal_ostream::rocblas_internal_ostream(int to) : fd(std::make_shared<int>(to)) {}
rocblas_internal_ostream::~rocblas_internal_ostream() { flush(); }
void rocblas_internal_ostream::flush() {
  if (!fd) return;
  dprintf(*fd, "%s", text.str().c_str());
  text.str({});
  text.clear();
}
