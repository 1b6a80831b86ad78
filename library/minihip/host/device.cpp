// The devices that the CPU poses as.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "host/runtime.hpp"

using namespace minihip;

namespace {

constexpr int max_devices = 64;

struct Chip {
  const char* name;
  int major, minor, wave_width;
  size_t shared_kib, opt_in_shared_kib;
};

constexpr std::array chips{
    Chip{"cpu", 0, 0, 32, 64, 64},      Chip{"sm_80", 8, 0, 32, 48, 163},   Chip{"sm_90", 9, 0, 32, 48, 227},
    Chip{"gfx803", 8, 0, 64, 64, 64},   Chip{"gfx906", 9, 0, 64, 64, 64},   Chip{"gfx908", 9, 0, 64, 64, 64},
    Chip{"gfx90a", 9, 0, 64, 64, 64},   Chip{"gfx942", 9, 4, 64, 64, 64},   Chip{"gfx950", 9, 5, 64, 160, 160},
    Chip{"gfx1030", 10, 3, 32, 64, 64}, Chip{"gfx1100", 11, 0, 32, 64, 64}, Chip{"gfx1151", 11, 5, 32, 64, 64},
    Chip{"gfx1201", 12, 0, 32, 64, 64}, Chip{"sm_89", 8, 9, 32, 48, 99},    Chip{"sm_100", 10, 0, 32, 48, 227},
    Chip{"sm_120", 12, 0, 32, 48, 99}};

// A chip on its own has few multiprocessors, so that small problems already need several rounds of blocks.
struct Card {
  const char *name, *chip;
  int multiprocessors = 4, l2_mib = 0;
};

constexpr std::array cards{
    Card{"A100", "sm_80", 108, 40},   Card{"RTX4090", "sm_89", 128, 72},   Card{"H100", "sm_90", 132, 50},
    Card{"H200", "sm_90", 132, 60},   Card{"B200", "sm_100", 148, 126},    Card{"RTX5090", "sm_120", 170, 96},
    Card{"MI100", "gfx908", 120, 8},  Card{"MI250X", "gfx90a", 110, 8},    Card{"MI300X", "gfx942", 304, 4},
    Card{"MI355X", "gfx950", 256, 4}, Card{"RX7900XTX", "gfx1100", 48, 6}, Card{"RX9070XT", "gfx1201", 32, 8}};

hipDeviceProp_t describe(const Chip& chip, const Card& card, int max_blocks) {
  hipDeviceProp_t device{};
  std::snprintf(device.name, sizeof device.name, &chip == chips.data() ? "CPU" : "CPU posing as %s", card.name);
  std::snprintf(device.gcnArchName, sizeof device.gcnArchName, "%s%s", chip.name,
                chip.major == 9 && chip.wave_width == 64 ? ":sramecc+:xnack-" : "");
  device.major = chip.major;
  device.minor = chip.minor;
  device.warpSize = chip.wave_width;
  device.multiProcessorCount = card.multiprocessors;
  device.l2CacheSize = card.l2_mib << 20;
  device.totalGlobalMem = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  device.sharedMemPerBlock = chip.shared_kib * 1024;
  device.sharedMemPerBlockOptin = chip.opt_in_shared_kib * 1024;
  device.sharedMemPerMultiprocessor = device.maxSharedMemoryPerMultiProcessor = device.sharedMemPerBlockOptin;
  device.maxBlocksPerMultiProcessor = 1;
  device.maxThreadsPerBlock = device.maxThreadsPerMultiProcessor = max_block_threads;
  std::ranges::copy(std::array{max_block_threads, max_block_threads, 64}, device.maxThreadsDim);
  std::ranges::copy(std::array{max_blocks, std::min(max_blocks, 65535), std::min(max_blocks, 65535)},
                    device.maxGridSize);
  device.memPitch = SIZE_MAX;
  device.integrated = device.canMapHostMemory = device.unifiedAddressing = device.pageableMemoryAccess = 1;
  device.managedMemory = device.concurrentManagedAccess = device.memoryPoolsSupported = device.concurrentKernels = 1;
  return device;
}

std::string_view setting(const char* variable, const char* otherwise) {
  const char* value = std::getenv(variable);
  return value && *value ? value : otherwise;
}

std::optional<int> number(const char* variable, const char* otherwise, int least, int most) {
  const std::string_view text = setting(variable, otherwise);
  int value = -1;
  if (!*std::from_chars(text.begin(), text.end(), value).ptr && value >= least && value <= most) return value;
  std::fprintf(stderr, "minihip: %s is '%s', but must be from %d to %d\n", variable, text.begin(), least, most);
  return {};
}

// A bad setting leaves the machine without devices.
struct Machine {
  int device_count = 0;
  hipDeviceProp_t properties{};
  std::array<std::atomic<hipError_t>, max_devices> faults{};

  Machine() {
    const std::string name(setting("MINIHIP_CHIP", "cpu"));
    const auto* known_card = std::ranges::find(cards, name, &Card::name);
    const Card card = known_card != cards.end() ? *known_card : Card{name.c_str(), name.c_str()};
    const auto* chip = std::ranges::find(chips, std::string_view(card.chip), &Chip::name);
    const auto count = number("MINIHIP_DEVICES", "1", 0, max_devices);
    const auto max_blocks = number("MINIHIP_MAX_BLOCKS", "2147483647", 1, INT_MAX);
    if (chip == chips.end()) {
      std::string names;
      for (const Chip& known : chips) names.append(" ").append(known.name);
      for (const Card& known : cards) names.append(" ").append(known.name);
      std::fprintf(stderr, "minihip: MINIHIP_CHIP is '%s', but must be one of:%s\n", name.c_str(), names.c_str());
    } else if (count && max_blocks) {
      device_count = *count;
      properties = describe(*chip, card, *max_blocks);
    }
  }
};

Machine& machine() {
  auto& machine = immortal<Machine>();
  require(machine.device_count > 0, hipErrorNoDevice);
  return machine;
}

thread_local int selected_device = 0;

// A fork waits for the tables, so that the child finds them whole and unlocked.
std::mutex tables;
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { tables.lock(); }, [] { tables.unlock(); }, [] { tables.unlock(); });

}  // namespace

std::unique_lock<std::mutex> minihip::lock_tables() {
  require(!in_user_object_destructor, hipErrorIllegalState);
  return std::unique_lock(tables);
}

const hipDeviceProp_t& minihip::properties_of(int device) {
  require(device < machine().device_count && device >= 0, hipErrorInvalidDevice);
  return machine().properties;
}

bool minihip::poses_as_amd() { return std::string_view(machine().properties.gcnArchName).starts_with("gfx"); }

int minihip::current_device() {
  machine();
  return selected_device;
}

void minihip::set_device_fault(hipError_t fault) { machine().faults[selected_device] = fault; }
void minihip::check_device_fault() { check(machine().faults[selected_device]); }

hipError_t hipGetDeviceCount(int* count) {
  return guarded([&] {
    require(count);
    *count = 0;
    *count = machine().device_count;
  });
}

hipError_t hipGetDevice(int* device) {
  return guarded([&] {
    require(device);
    *device = current_device();
  });
}

hipError_t hipSetDevice(int device) {
  return guarded([&] {
    properties_of(device);
    selected_device = device;
  });
}

hipError_t hipDeviceSynchronize() {
  return guarded([] {
    forbid_during_capture();
    check_device_fault();
  });
}

hipError_t hipDeviceReset() {
  return guarded([] {
    free_device_memory(current_device());
    set_device_fault(hipSuccess);
  });
}
