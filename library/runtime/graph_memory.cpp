// On ROCm, an instance that is updated from another graph keeps its first user objects, and takes none of the new
// graph's. So there the release of an object does not show that its memory is idle: an instance may still use it.
// Such an instance holds an older object of ours, or else was made with rocBLAS's rules in mind, under which a graph
// ends with its handle. Released memory is therefore kept while its handle or any older object lives. To bound it,
// later captures on the same stream take it over, as all share one workspace in rocBLAS.
#include "runtime/graph_memory.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

namespace rook {
namespace {

using Tick = std::uint64_t;  // counts the attachments and releases of objects
constexpr Tick never = UINT64_MAX;

struct Record {
  std::shared_ptr<GraphMemory> memory;
  const Chip* chip;
  const GraphMemories* handle;  // null once it is destroyed
  std::uint64_t stream;
  unsigned long long capture;
  Tick attached = 0, released = never;

  bool is_held() const { return released == never; }
};

class Registry {
 public:
  // Never destroyed: graphs may be destroyed by other static destructors.
  static Registry& instance() {
    static Registry& registry = *new Registry;
    return registry;
  }

  std::shared_ptr<GraphMemory> find(const Record& wanted) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(records_, [&](const Record& record) {
      return record.handle == wanted.handle && record.stream == wanted.stream && record.capture == wanted.capture &&
             record.is_held();
    });
    return found == records_.end() ? nullptr : found->memory;
  }

  // Without memory, the record takes over some that was released, or is not made.
  Record* add(Record record) {
    const std::scoped_lock lock(mutex_);
    const auto reused = record.memory == nullptr ? reusable_for(record) : records_.end();
    if (reused != records_.end()) record.memory = reused->memory;
    if (record.memory == nullptr) return nullptr;
    record.attached = ++now_;
    records_.push_front(record);
    if (reused != records_.end()) records_.erase(reused);
    return &records_.front();
  }

  // The runtime calls this, and allows no call of itself in here. So another thread frees the memory. Waiting a moment
  // for it keeps it clear of a hipDeviceReset that follows, and cannot deadlock.
  void release(Record& record) noexcept {
    std::unique_lock lock(mutex_);
    record.released = ++now_;
    if (std::ranges::none_of(records_, [&](const Record& each) { return is_idle(each); })) return;
    const int device = record.chip->device;
    lock.unlock();
    guarded([&] {
      std::packaged_task<void()> task([this, device] { free_idle(device); });
      const std::future<void> done = task.get_future();
      std::thread(std::move(task)).detach();
      done.wait_for(std::chrono::milliseconds(100));
      return rocblas_status_success;
    });
  }

  void forget(const GraphMemories* handle) noexcept {
    std::unique_lock lock(mutex_);
    for (Record& record : records_) record.handle = record.handle == handle ? nullptr : record.handle;
    lock.unlock();
    free_idle();
  }

 private:
  // This handler is later than the runtime's, and so runs first.
  Registry() {
    std::atexit([] {
      const std::scoped_lock lock(instance().freeing_);
      instance().is_exiting_ = true;
    });
  }

  bool is_idle(const Record& record) const {
    if (record.is_held()) return false;
    if (!record.chip->updates_forget_objects) return true;
    return record.handle == nullptr && std::ranges::none_of(records_, [&](const Record& other) {
             return other.is_held() && other.chip == record.chip && other.attached < record.released;
           });
  }

  // Each held object may belong to an instance that uses one released memory. The latest that many are left alone.
  std::list<Record>::iterator reusable_for(const Record& wanted) {
    auto oldest = records_.end();
    if (!wanted.chip->updates_forget_objects) return oldest;
    int surplus = 0;
    for (auto each = records_.begin(); each != records_.end(); ++each) {
      const bool is_ours = each->handle == wanted.handle || each->handle == nullptr;
      if (!is_ours || each->chip != wanted.chip || each->stream != wanted.stream) continue;
      surplus += each->is_held() ? -1 : 1;
      const bool is_free = !each->is_held() && each->memory.use_count() == 1;  // else it is on loan
      if (is_free && (oldest == records_.end() || each->released < oldest->released)) oldest = each;
    }
    return surplus > 0 ? oldest : records_.end();
  }

  // A new thread must be given a device, or the runtime would start up the first.
  void free_idle(std::optional<int> device = {}) noexcept {
    const std::scoped_lock freeing(freeing_);
    if (is_exiting_) return;
    if (device) ignore(hipSetDevice(*device));
    std::list<Record> idle;  // freed after the lock, since that may wait for the device
    const std::scoped_lock lock(mutex_);
    for (auto next = records_.begin(); next != records_.end();) {
      if (const auto each = next++; is_idle(*each)) idle.splice(idle.end(), records_, each);
    }
  }

  std::mutex mutex_, freeing_;
  std::list<Record> records_;  // the latest first
  Tick now_ = 0;
  bool is_exiting_ = false;
};

void release(void* record) { Registry::instance().release(*static_cast<Record*>(record)); }

// Whatever fails, the record is released in the end.
void attach(Record* record, hipGraph_t graph) {
  hipUserObject_t object = nullptr;
  hipError_t error = hipUserObjectCreate(&object, record, release, 1, hipUserObjectNoDestructorSync);
  if (error != hipSuccess) {
    release(record);
  } else if (error = hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove); error != hipSuccess) {
    ignore(hipUserObjectRelease(object, 1));
  }
  must(error);
}

}  // namespace

GraphMemories::~GraphMemories() {
  if (is_used_) Registry::instance().forget(this);
}

std::shared_ptr<GraphMemory> GraphMemories::of_capture(hipStream_t stream) {
  Record wanted{.chip = &chip_, .handle = this, .stream = stream_address(stream)};
  hipStreamCaptureStatus status{};
  hipGraph_t graph = nullptr;
  must(hipStreamGetCaptureInfo_v2(stream, &status, &wanted.capture, &graph, nullptr, nullptr));
  if (status != hipStreamCaptureStatusActive) must(hipErrorStreamCaptureInvalidated);
  Registry& registry = Registry::instance();
  is_used_ = true;
  if (auto memory = registry.find(wanted)) return memory;

  Record* record = registry.add(wanted);
  if (record == nullptr) {
    Allocation scratch = Allocation::extensible(chip_, sizeof(Scratch), 0);  // which can be freed without a wait
    if (scratch.data() == nullptr) throw Error{rocblas_status_memory_error};
    wanted.memory = std::make_shared<GraphMemory>(GraphMemory{{std::move(scratch)}, Arena(chip_)});
    record = registry.add(wanted);
  }
  std::shared_ptr<GraphMemory> memory = record->memory;
  attach(record, graph);
  // With this fill, a graph that has memory never has the shape of one without, and so cannot update its instance.
  memory->scratch.is_clear = false;
  memory->scratch.cleared_on(stream);
  return memory;
}

}  // namespace rook
