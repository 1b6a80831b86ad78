// Device memory is heap memory, with a table that says what each block was allocated as.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "host/runtime.hpp"

using namespace minihip;

namespace {

enum class Origin { device, graph, mapped, managed, pinned, registered };

constexpr size_t granule = size_t{2} << 20;  // of mapped memory, as on NVIDIA GPUs

struct Allocation {
  size_t bytes;
  Origin origin;
  int device;
  unsigned flags;
  std::shared_ptr<void> storage;  // shared with the graphs that use it; null for mapped and registered memory

  [[nodiscard]] bool on_host() const { return origin == Origin::pinned || origin == Origin::registered; }
};

using Table = std::map<uintptr_t, Allocation>;

// This and the next two need the tables' lock.
Table& allocations() { return immortal<Table>(); }

uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

const Table::value_type* overlapping(const void* pointer, size_t bytes = 1) {
  auto entry = allocations().upper_bound(address(pointer) + bytes - 1);
  if (entry == allocations().begin()) return nullptr;
  --entry;
  return address(pointer) < entry->first + entry->second.bytes ? &*entry : nullptr;
}

size_t free_bytes_on(int device) {
  size_t left = properties_of(device).totalGlobalMem;
  const auto lock = lock_tables();
  for (const auto& [start, allocation] : allocations()) {
    if (!allocation.on_host() && allocation.device == device) left -= std::min(left, allocation.bytes);
  }
  return left;
}

std::shared_ptr<void> new_storage(size_t bytes) {
  constexpr size_t alignment = 256;
  void* memory = nullptr;
  if (bytes == 0) return nullptr;
  require(posix_memalign(&memory, alignment, bytes) == 0, hipErrorOutOfMemory);
  return {memory, std::free};
}

void* enter(const std::shared_ptr<void>& storage, size_t bytes, Origin origin, unsigned flags = 0) {
  const auto lock = lock_tables();
  if (storage) allocations()[address(storage.get())] = {bytes, origin, current_device(), flags, storage};
  return storage.get();
}

hipError_t allocate(void** pointer, size_t bytes, Origin origin, unsigned flags = 0) {
  return guarded([&] {
    require(pointer);
    *pointer = nullptr;
    forbid_during_capture();
    require(origin == Origin::pinned || bytes <= free_bytes_on(current_device()), hipErrorOutOfMemory);
    *pointer = enter(new_storage(bytes), bytes, origin, flags);
  });
}

void release(void* pointer, std::initializer_list<Origin> allowed, hipError_t otherwise = hipErrorInvalidValue) {
  if (!pointer) return;
  const auto lock = lock_tables();
  const auto entry = allocations().find(address(pointer));
  require(entry != allocations().end() && std::ranges::count(allowed, entry->second.origin) > 0, otherwise);
  allocations().erase(entry);
}

// Rows that start inside an allocation must end inside it. Mapped ones may adjoin.
void check_rows(const void* start, size_t pitch, size_t width, size_t height) {
  require(start);
  require(width <= pitch, hipErrorInvalidPitchValue);
  const auto lock = lock_tables();
  if (const auto* entry = overlapping(start); entry && entry->second.origin != Origin::mapped) {
    const size_t room = entry->first + entry->second.bytes - address(start);
    require(width <= room && height - 1 <= (room - width) / pitch);
  }
}

}  // namespace

void minihip::free_device_memory(int device) {
  const auto lock = lock_tables();
  std::erase_if(allocations(), [&](const auto& entry) {
    return entry.second.device == device && entry.second.origin != Origin::mapped;
  });
}

hipError_t hipMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, Origin::device); }
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, Origin::managed, flags);
}
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, Origin::pinned, flags);
}

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return guarded([&] {
    require(pointer);
    *pointer = nullptr;
    require(bytes <= free_bytes_on(current_device()), hipErrorOutOfMemory);
    const auto storage = new_storage(bytes);
    const bool captured = submit(stream, hipGraphNodeTypeMemAlloc, [storage] {});  // the node keeps the memory
    if (!captured) forbid_during_capture();
    *pointer = enter(storage, bytes, captured ? Origin::graph : Origin::device);
  });
}

hipError_t hipFree(void* pointer) {
  return guarded([&] {
    if (pointer) forbid_during_capture();
    release(pointer, {Origin::device, Origin::graph, Origin::managed});
  });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return guarded([&] {
    const bool captured = submit(stream, hipGraphNodeTypeMemFree, [] {});
    if (!captured) forbid_during_capture();
    release(pointer, {Origin::graph, captured ? Origin::graph : Origin::device});  // a graph frees only graph memory
  });
}

hipError_t hipHostFree(void* pointer) {
  return guarded([&] {
    if (pointer) forbid_during_capture();
    release(pointer, {Origin::pinned});
  });
}

hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(pointer && bytes > 0);
    const auto lock = lock_tables();
    require(!overlapping(pointer, bytes), hipErrorHostMemoryAlreadyRegistered);
    allocations()[address(pointer)] = {bytes, Origin::registered, current_device(), flags, nullptr};
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return guarded([&] {
    require(pointer);
    release(pointer, {Origin::registered}, hipErrorHostMemoryNotRegistered);
  });
}

hipError_t hipHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return guarded([&] {
    const auto lock = lock_tables();
    const auto* entry = overlapping(host_pointer);
    require(device_pointer && flags == 0 && entry && entry->second.on_host());
    *device_pointer = host_pointer;
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return guarded([&] {
    require(attributes);
    *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId, nullptr, nullptr, 0, 0};
    const auto lock = lock_tables();
    const auto* entry = overlapping(pointer);
    if (!entry) return;
    const Allocation& found = entry->second;
    const bool managed = found.origin == Origin::managed;
    const hipMemoryType place = found.on_host() ? hipMemoryTypeHost : hipMemoryTypeDevice;
    void* same = const_cast<void*>(pointer);
    *attributes = {.type = managed ? hipMemoryTypeManaged : place,
                   .device = found.device,
                   .devicePointer = same,
                   .hostPointer = managed || found.on_host() ? same : nullptr,
                   .isManaged = managed,
                   .allocationFlags = found.flags};
  });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return guarded([&] {
    if (free_bytes) *free_bytes = free_bytes_on(current_device());
    if (total_bytes) *total_bytes = properties_of(current_device()).totalGlobalMem;
  });
}

// NOLINTNEXTLINE(readability-identifier-naming): HIP chose this name.
struct ihipMemGenericAllocationHandle {
  size_t bytes;
  int device;
};

hipError_t hipMemGetAllocationGranularity(size_t* bytes, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags /*option*/) {
  return guarded([&] {
    require(bytes && properties);
    *bytes = granule;
  });
}

hipError_t hipMemAddressReserve(void** pointer, size_t bytes, size_t /*alignment*/, void* /*hint*/,
                                unsigned long long flags) {
  return guarded([&] {
    require(pointer && bytes > 0 && bytes % granule == 0 && flags == 0);
    void* addresses = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(addresses != MAP_FAILED, hipErrorOutOfMemory);
    *pointer = addresses;
  });
}

hipError_t hipMemAddressFree(void* pointer, size_t bytes) {
  return locked([&] { require(pointer && bytes > 0 && !overlapping(pointer, bytes) && munmap(pointer, bytes) == 0); });
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* pages, size_t bytes, const hipMemAllocationProp* properties,
                        unsigned long long flags) {
  return guarded([&] {
    require(properties && bytes > 0 && bytes % granule == 0 && flags == 0);
    require(bytes <= free_bytes_on(properties->location.id), hipErrorOutOfMemory);
    const auto lock = lock_tables();
    create(pages, {bytes, properties->location.id});
  });
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t pages) {
  return guarded([&] {
    const auto lock = lock_tables();
    require(live<ihipMemGenericAllocationHandle>().erase(pages) == 1);
  });
}

// The pages come into being here, so they can be mapped at one place only.
hipError_t hipMemMap(void* pointer, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t pages,
                     unsigned long long flags) {
  return locked([&] {
    require(pointer && bytes == valid(pages, hipErrorInvalidValue).bytes && offset == 0 && flags == 0);
    require(!overlapping(pointer, bytes));
    allocations()[address(pointer)] = {bytes, Origin::mapped, pages->device, 0, nullptr};
    pages->bytes = 0;
  });
}

hipError_t hipMemSetAccess(void* pointer, size_t bytes, const hipMemAccessDesc* accesses, size_t count) {
  static_assert(hipMemAccessFlagsProtReadWrite == (PROT_READ | PROT_WRITE));
  return guarded([&] { require(accesses && count > 0 && mprotect(pointer, bytes, accesses->flags) == 0); });
}

hipError_t hipMemUnmap(void* pointer, size_t bytes) {
  return guarded([&] {
    const auto lock = lock_tables();
    const auto first = allocations().find(address(pointer));
    require(first != allocations().end() && first->second.origin == Origin::mapped);
    allocations().erase(first, allocations().lower_bound(address(pointer) + bytes));
    require(mprotect(pointer, bytes, PROT_NONE) == 0 && madvise(pointer, bytes, MADV_DONTNEED) == 0);
  });
}

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return guarded([&] {
    if (width == 0 || height == 0) return;
    check_rows(to, pitch, width, height);
    submit(stream, hipGraphNodeTypeMemset, [=] {
      for (size_t row = 0; row < height; ++row) std::memset(static_cast<char*>(to) + row * pitch, value, width);
    });
  });
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return guarded([&] {
    require(static_cast<unsigned>(kind) <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0) return;
    check_rows(to, to_pitch, width, height);
    check_rows(from, from_pitch, width, height);
    submit(stream, hipGraphNodeTypeMemcpy, [=] {
      for (size_t row = 0; row < height; ++row)
        std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
    });
  });
}

// Streams run their work at once, so the forms that wait are the others on the null stream.
hipError_t hipMemset(void* to, int value, size_t bytes) { return hipMemsetAsync(to, value, bytes); }
hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return hipMemset2DAsync(to, bytes, value, bytes, 1, stream);
}
hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return hipMemset2DAsync(to, pitch, value, width, height);
}
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return hipMemcpyAsync(to, from, bytes, kind);
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
}
