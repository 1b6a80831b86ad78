// A stand-in for libamdhip64. It hands out addresses, runs nothing, and tells yardstick/runtime.py what it was asked.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

struct Dim3 {
  unsigned x, y, z;
};

struct Module {
  const void* image;  // null if the code is in a file
  std::string path;
};

struct Function {
  const Module* module;
  std::string name;
};

// The same layout as `Hooks` in runtime.py.
struct Hooks {
  const char* properties;
  int (*attribute)(int which);
  void (*keep)(const void* image, char* path);
  int (*occupancy)(const void* image, const char* path, const char* name, int threads,
                   size_t lds);  // 0: no such kernel
  void (*launch)(const void* image, const char* path, const char* name, const Dim3* grid, const Dim3* block, size_t lds,
                 void** arguments, const void* packed, size_t packed_bytes);
  void (*write)(uintptr_t to, const void* from, int value, size_t bytes);
  void (*wait)();
} hooks;

constexpr size_t properties_bytes = 1472;
constexpr uintptr_t heap = uintptr_t{0x10} << 40, device_end = uintptr_t{0x20} << 40, device_start = uintptr_t{1} << 40;
constexpr int invalid_value = 1;

struct Configuration {
  Dim3 grid, block;
  size_t lds;
  void* stream;
} pushed;

std::map<const void*, Function>& functions() {
  static auto& all = *new std::map<const void*, Function>;
  return all;
}

bool on_device(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return address >= device_start && address < device_end;
}

template <class T, class V> int give(T* result, V value) {
  *result = value;
  return 0;
}

int allocate(void** result, size_t bytes) {
  static uintptr_t next = heap;
  *result = reinterpret_cast<void*>(next);
  next += ((bytes >> 21) + 1) << 21;
  return 0;
}

int copy(void* to, const void* from, size_t bytes) {
  if (on_device(to)) {
    hooks.write(reinterpret_cast<uintptr_t>(to), on_device(from) ? nullptr : from, 0, bytes);
  } else if (on_device(from)) {
    std::memset(to, 0, bytes);
    hooks.wait();
  } else {
    std::memmove(to, from, bytes);
  }
  return 0;
}

int fill(void* to, int value, size_t bytes) {
  hooks.write(reinterpret_cast<uintptr_t>(to), nullptr, value, bytes);
  return 0;
}

int wait() {
  hooks.wait();
  return 0;
}

int launch(const Function& f, Dim3 grid, Dim3 block, size_t lds, void** arguments, void** extra) {
  // `extra` holds pairs of a HIP_LAUNCH_PARAM key and its value.
  const void* const buffer_key = reinterpret_cast<void*>(1);
  const void* const size_key = reinterpret_cast<void*>(2);
  const void* const end_key = reinterpret_cast<void*>(3);
  const void* packed = nullptr;
  size_t bytes = 0;
  for (; extra && extra[0] != end_key; extra += 2) {
    if (extra[0] == buffer_key) packed = extra[1];
    if (extra[0] == size_key) bytes = *static_cast<size_t*>(extra[1]);
  }
  hooks.launch(f.module->image, f.module->path.c_str(), f.name.c_str(), &grid, &block, lds, arguments, packed, bytes);
  return 0;
}

int occupancy(int* blocks, const Function& f, int threads, size_t lds) {
  return give(blocks, hooks.occupancy(f.module->image, f.module->path.c_str(), f.name.c_str(), threads, lds));
}

}  // namespace

extern "C" {

void stand_in_connect(const Hooks* given) { hooks = *given; }

Module* __hipRegisterFatBinary(const void* const* wrapper) { return new Module{wrapper[1], ""}; }
void __hipUnregisterFatBinary(void*) {}
void __hipRegisterVar() {}
void __hipRegisterFunction(Module* module, const void* stub, char*, const char* name) {
  functions()[stub] = {module, name};
}
int __hipPushCallConfiguration(Dim3 grid, Dim3 block, size_t lds, void* stream) {
  return give(&pushed, Configuration{grid, block, lds, stream});
}
int __hipPopCallConfiguration(Dim3* grid, Dim3* block, size_t* lds, void** stream) {
  return give(grid, pushed.grid) + give(block, pushed.block) + give(lds, pushed.lds) + give(stream, pushed.stream);
}

int hipLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments, size_t lds) {
  return launch(functions().at(stub), grid, block, lds, arguments, nullptr);
}
int hipExtLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments, size_t lds) {
  return hipLaunchKernel(stub, grid, block, arguments, lds);
}
int hipLaunchCooperativeKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments, unsigned lds) {
  return hipLaunchKernel(stub, grid, block, arguments, lds);
}
int hipModuleLaunchKernel(Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned x, unsigned y, unsigned z,
                          unsigned lds, void*, void** arguments, void** extra) {
  return launch(*function, {gx, gy, gz}, {x, y, z}, lds, arguments, extra);
}
int hipExtModuleLaunchKernel(Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned x, unsigned y,
                             unsigned z, size_t lds, void*, void** arguments, void** extra) {
  return launch(*function, {(gx + x - 1) / x, (gy + y - 1) / y, (gz + z - 1) / z}, {x, y, z}, lds, arguments, extra);
}

int hipModuleLoad(Module** module, const char* path) { return give(module, new Module{nullptr, path}); }
int hipModuleLoadData(Module** module, const void* image) {
  // The caller may free its image, so Python keeps it now, and the path names that copy.
  char path[4096];
  hooks.keep(image, path);
  return hipModuleLoad(module, path);
}
int hipModuleUnload(void*) { return 0; }
int hipModuleGetFunction(Function** function, Module* module, const char* name) {
  constexpr int not_found = 500;
  int blocks;
  occupancy(&blocks, {module, name}, 64, 0);
  return blocks ? give(function, new Function{module, name}) : not_found;
}

int hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads, size_t lds) {
  return occupancy(blocks, functions().at(stub), threads, lds);
}
int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* function, int threads, size_t lds) {
  return occupancy(blocks, *function, threads, lds);
}
int hipFuncSetAttribute() { return 0; }

int hipGetDevicePropertiesR0600(void* properties) {
  std::memcpy(properties, hooks.properties, properties_bytes);
  return 0;
}
int hipDeviceGetAttribute(int* value, int which) { return (*value = hooks.attribute(which)) < 0 ? invalid_value : 0; }
int hipGetDevice(int* device) { return give(device, 0); }
int hipGetDeviceCount(int* count) { return give(count, 1); }
int hipSetDevice() { return 0; }
int hipRuntimeGetVersion(int* version) { return give(version, 70253211); }
int hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }
int hipGetLastError() { return 0; }
int hipExtGetLastError() { return 0; }
int hipPeekAtLastError() { return 0; }
const char* hipGetErrorString() { return "an error of the stand-in runtime"; }
const char* hipGetErrorName() { return hipGetErrorString(); }

int hipMalloc(void** result, size_t bytes) { return allocate(result, bytes); }
int hipMallocAsync(void** result, size_t bytes) { return allocate(result, bytes); }
int hipExtMallocWithFlags(void** result, size_t bytes) { return allocate(result, bytes); }
int hipHostMalloc(void** result, size_t bytes) { return give(result, std::calloc(bytes, 1)); }
int hipFree(void* pointer) { return pointer ? wait() : 0; }
int hipFreeAsync() { return 0; }
int hipHostFree() { return 0; }
int hipMemGetInfo(size_t* free, size_t* total) { return give(free, size_t{12} << 30) + give(total, size_t{16} << 30); }
int hipDeviceGetDefaultMemPool(void** pool) { return give(pool, &hooks); }
int hipMemPoolTrimTo() { return 0; }
int hipPointerGetAttributes(int* attributes, const void* pointer) {
  std::memset(attributes, 0, 32);
  return give(attributes, on_device(pointer) ? 2 : 0);
}

int hipMemcpy(void* to, const void* from, size_t bytes) { return copy(to, from, bytes) + wait(); }
int hipMemcpyAsync(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
int hipMemcpy2DAsync(void* to, size_t, const void*, size_t, size_t width, size_t height) {
  return fill(to, 0, width * height);
}
int hipMemcpy2D(void* to, size_t, const void*, size_t, size_t width, size_t height) {
  return fill(to, 0, width * height) + wait();
}
int hipMemset(void* to, int value, size_t bytes) { return fill(to, value, bytes); }
int hipMemsetAsync(void* to, int value, size_t bytes) { return fill(to, value, bytes); }

int hipEventCreate(void** event) { return give(event, std::malloc(1)); }
int hipEventCreateWithFlags(void** event) { return hipEventCreate(event); }
int hipEventDestroy() { return 0; }
int hipEventRecord() { return 0; }
int hipEventQuery() { return 0; }
int hipEventSynchronize() { return wait(); }
int hipStreamCreate(void** stream) { return give(stream, std::malloc(1)); }
int hipStreamCreateWithFlags(void** stream) { return hipStreamCreate(stream); }
int hipStreamDestroy() { return 0; }
int hipStreamQuery() { return 0; }
int hipStreamWaitEvent() { return 0; }
int hipStreamSynchronize() { return wait(); }
int hipDeviceSynchronize() { return wait(); }
int hipStreamIsCapturing(void*, int* status) { return give(status, 0); }
int hipThreadExchangeStreamCaptureMode() { return 0; }
}
