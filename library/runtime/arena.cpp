#include "runtime/arena.hpp"

#include <algorithm>
#include <utility>

namespace rook {
namespace {

hipMemAllocationProp memory_of(int device) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, device};
  return properties;
}

}  // namespace

// hipDeviceSynchronize would spoil every capture, whatever this thread's mode. Freeing waits too, and spoils none.
void wait_for_device(const Chip& chip) noexcept {
  int current = chip.device;  // a handle may be destroyed while another device is current
  ignore(hipGetDevice(&current));
  ignore(hipSetDevice(chip.device));
  if (Allocation::plain(1).data() == nullptr) ignore(hipDeviceSynchronize());
  ignore(hipSetDevice(current));
}

Allocation Allocation::plain(Size bytes) {
  const RelaxedCaptureGuard allowed;
  Allocation made;
  if (succeeds(hipMalloc(&made.data_, bytes))) made.size_ = bytes;
  return made;
}

Allocation Allocation::extensible(const Chip& chip, Size bytes, Size most_bytes) {
  if (!chip.maps_memory) return plain(bytes);
  const RelaxedCaptureGuard allowed;
  const hipMemAllocationProp properties = memory_of(chip.device);
  std::size_t granule = 0;
  if (!succeeds(hipMemGetAllocationGranularity(&granule, &properties, hipMemAllocationGranularityMinimum))) {
    return plain(bytes);
  }
  const Size reserved = round_up(std::max(bytes, most_bytes), static_cast<Size>(granule));
  void* addresses = nullptr;
  if (!succeeds(hipMemAddressReserve(&addresses, reserved, 0, nullptr, 0))) return plain(bytes);
  Allocation made;
  made.device_ = chip.device;
  made.data_ = static_cast<std::byte*>(addresses);
  made.reserved_ = reserved;
  made.granule_ = static_cast<Size>(granule);
  return made.extend_to(bytes) ? std::move(made) : Allocation();
}

bool Allocation::extend_to(Size bytes) {
  if (const Size more = round_up(bytes, granule_) - mapped_; more > 0) {
    const RelaxedCaptureGuard allowed;
    const hipMemAllocationProp properties = memory_of(device_);
    const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    std::byte* const end = data_ + mapped_;
    hipMemGenericAllocationHandle_t pages{};
    if (!succeeds(hipMemCreate(&pages, more, &properties, 0))) return false;
    const bool is_mapped = succeeds(hipMemMap(end, more, 0, pages, 0));
    ignore(hipMemRelease(pages));  // the mapping keeps them
    if (!is_mapped) return false;
    if (!succeeds(hipMemSetAccess(end, more, &access, 1))) {
      ignore(hipMemUnmap(end, more));
      return false;
    }
    mapped_ += more;
  }
  size_ = bytes;
  return true;
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  const RelaxedCaptureGuard allowed;
  if (mapped_ > 0) ignore(hipMemUnmap(data_, mapped_));
  ignore(reserved_ > 0 ? hipMemAddressFree(data_, reserved_) : hipFree(data_));
}

bool Arena::reserve(Size bytes) {
  if (bytes <= size()) return true;
  if (current_.can_extend_to(bytes)) return current_.extend_to(bytes);
  outgrown_.reserve(outgrown_.size() + 1);
  // Doubling keeps a run of growing problems from allocating at every call.
  const Size doubled = std::max(bytes, std::min(2 * size(), usual_limit));
  Allocation larger = Allocation::extensible(*chip_, doubled, 2 * usual_limit);
  if (larger.data() == nullptr && doubled > bytes) larger = Allocation::extensible(*chip_, bytes, 2 * usual_limit);
  if (larger.data() == nullptr) return false;
  if (size() > 0) outgrown_.push_back(std::move(current_));
  current_ = std::move(larger);
  return true;
}

std::byte* Arena::take(Size bytes, Size alignment) {
  const Size start = round_up(top, alignment);
  if (!reserve(start + bytes)) return nullptr;
  top = start + bytes;
  return current_.data() + start;
}

void Arena::free_outgrown() noexcept {
  if (outgrown_.empty()) return;
  wait_for_device(*chip_);
  outgrown_.clear();
}

void Arena::free_all() noexcept {
  if (size() == 0) return;
  wait_for_device(*chip_);
  outgrown_.clear();
  current_ = {};
}

}  // namespace rook
