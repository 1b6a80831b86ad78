// A signal handler may call exit() at any point of a call, and exit handlers may make further calls. So writing and
// counting take no lock, and flushing takes no memory either. Nothing here is ever destroyed, since other threads and
// static destructors may log while the process ends.
#include "api/log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/output.hpp"

namespace rook {
namespace {

class File {
 public:
  explicit File(const char* path) : name_(path) { open(path); }

  // `path` is how the file is spelt now, perhaps from another working folder.
  void open_again_if_removed(const char* path) {
    if (descriptor_ >= 0 && access(path, F_OK) != 0) open(path);
  }

  void write(const auto&... pieces) {
    if (works_ && !write_line(descriptor_, pieces...) && works_.exchange(false)) complain();
  }

 private:
  // Appending keeps lines whole when another process writes to the file too.
  void open(const char* path) {
    int fresh = -1;
    do {
      fresh = ::open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
    } while (fresh < 0 && errno == EINTR);
    if (fresh < 0) {
      if (works_.exchange(false)) complain();
      return;
    }
    if (descriptor_ < 0) {
      descriptor_ = fresh;
    } else {  // the number stays, since other threads may be writing to it
      dup3(fresh, descriptor_, O_CLOEXEC);
      close(fresh);
    }
    works_ = true;
  }

  void complain() const { write_line(STDERR_FILENO, "rookBLAS: not logging to ", name_, ": ", std::strerror(errno)); }

  std::string name_;
  int descriptor_ = -1;
  std::atomic<bool> works_ = true;
};

// The distinct lines and their counts: a tree that only grows, in which the bits of a line's hash give its path.
class Profile {
 public:
  void count(const std::string& line) {
    std::atomic<Tally*>* place = &root_;
    for (std::size_t path = std::hash<std::string>{}(line);; path >>= 1) {
      Tally* tally = *place;
      if (tally == nullptr) {
        auto fresh = std::make_unique<Tally>(line);
        if (place->compare_exchange_strong(tally, fresh.get())) append(tally = fresh.release());
      }
      if (tally->line == line) return void(++tally->count);
      place = &tally->children[path % 2];
    }
  }

  // Calls use(line, count) in the order of the first calls, and sets the counts to zero.
  void drain(const auto& use) {
    for (Tally* tally = first_; tally != nullptr; tally = tally->next) {
      if (const std::uint64_t count = tally->count.exchange(0); count > 0) use(tally->line, count);
    }
  }

  // For a process with one thread.
  void forget() {
    root_ = first_ = nullptr;
    near_end_ = &first_;
  }

 private:
  struct Tally {
    explicit Tally(std::string text) : line(std::move(text)) {}

    std::string line;
    std::atomic<std::uint64_t> count;
    std::atomic<Tally*> children[2], next;
  };

  void append(Tally* tally) {
    std::atomic<Tally*>* end = near_end_;
    for (Tally* later = nullptr; !end->compare_exchange_strong(later, tally); later = nullptr) end = &later->next;
    near_end_ = &tally->next;
  }

  std::atomic<Tally*> root_, first_;
  std::atomic<std::atomic<Tally*>*> near_end_ = &first_;
};

constinit Profile profile;
constinit std::atomic<File*> destinations[3];  // null is stderr
constinit std::mutex opening;

// Lets one thread at a time open files.
class Turn : Immovable {
 public:
  static inline thread_local bool is_mine = false;  // true for a little longer than the lock is held

  Turn() {
    is_mine = true;
    opening.lock();
  }
  ~Turn() {
    opening.unlock();
    is_mine = false;
  }
};

// Each file is opened, and so emptied, once in a process, however it is spelt, unless it has been removed since.
File* file_at(const char* path) {
  static auto& files = *new std::map<std::string, File>;
  std::error_code error;
  const auto canonical = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  const auto [entry, is_new] = files.try_emplace(error ? path : canonical.c_str(), path);
  if (!is_new) entry->second.open_again_if_removed(path);
  return &entry->second;
}

void open_log(Log log, const char* variable) {
  if (Turn::is_mine) return;  // a signal handler has interrupted this function
  const char* path = std::getenv(variable);
  if (path == nullptr) path = std::getenv("ROCBLAS_LOG_PATH");
  const Turn turn;
  destinations[static_cast<int>(log)] = path == nullptr ? nullptr : file_at(path);
}

void put(Log log, const auto&... pieces) {
  if (File* file = destinations[static_cast<int>(log)]) return file->write(pieces...);
  write_line(STDERR_FILENO, pieces...);
}

[[gnu::constructor]] void watch_the_process() {
  std::at_quick_exit(flush_profile);
  // A child must inherit neither a lock that another thread holds, nor its parent's calls.
  const auto in_child = [] {
    profile.forget();
    opening.unlock();
  };
  pthread_atfork([] { opening.lock(); }, [] { opening.unlock(); }, in_child);
}

// Later than an exit handler, so that calls from the program's own handlers and static destructors are counted.
[[gnu::destructor]] void flush_at_exit() { flush_profile(); }

std::string letter(std::string_view letters, unsigned index) { return {index < letters.size() ? letters[index] : ' '}; }

}  // namespace

void open_logs(unsigned layers) {
  if ((layers & (rocblas_layer_mode_log_trace | rocblas_layer_mode_log_internal)) != 0) {
    open_log(Log::trace, "ROCBLAS_LOG_TRACE_PATH");
  }
  if ((layers & rocblas_layer_mode_log_bench) != 0) open_log(Log::bench, "ROCBLAS_LOG_BENCH_PATH");
  if ((layers & rocblas_layer_mode_log_profile) != 0) open_log(Log::profile, "ROCBLAS_LOG_PROFILE_PATH");
}

void write_log(Log log, const std::string& line) { log == Log::profile ? profile.count(line) : put(log, line); }

void flush_profile() {
  profile.drain([](const std::string& line, std::uint64_t count) {
    put(Log::profile, "- { ", line, ", call_count: ", fmt::format_int(count).c_str(), " }");
  });
}

std::string text_of(std::int64_t number) { return std::to_string(number); }

std::string text_of(const void* address) { return address == nullptr ? "0" : fmt::format("{}", address); }

std::string text_of(rocblas_operation op) { return letter("NTC", op - rocblas_operation_none); }
std::string text_of(rocblas_fill fill) { return letter("ULF", fill - rocblas_fill_upper); }
std::string text_of(rocblas_side side) { return letter("LRB", side - rocblas_side_left); }
std::string text_of(rocblas_diagonal diag) { return letter("NU", diag - rocblas_diagonal_non_unit); }

std::string text_of(rocblas_datatype type) {
  static constexpr const char* floating[] = {"f16_r", "f32_r", "f64_r", "f16_c", "f32_c", "f64_c"};
  static constexpr const char* others[] = {"i8_r", "u8_r",  "i32_r", "u32_r",  "i8_c",
                                           "u8_c", "i32_c", "u32_c", "bf16_r", "bf16_c"};
  if (const unsigned index = type - rocblas_datatype_f16_r; index < std::size(floating)) return floating[index];
  if (const unsigned index = type - rocblas_datatype_i8_r; index < std::size(others)) return others[index];
  return "invalid";
}

std::string text_of(rocblas_atomics_mode mode) {
  return mode == rocblas_atomics_not_allowed ? "atomics_not_allowed" : "atomics_allowed";
}

std::string text_of(rocblas_gemm_flags flags) {
  switch (flags) {
    case rocblas_gemm_flags_none: return "none";
    case rocblas_gemm_flags_use_cu_efficiency: return "use_cu_efficiency";
    case rocblas_gemm_flags_fp16_alt_impl: return "fp16_alt_impl";
    case rocblas_gemm_flags_check_solution_index: return "check_solution_index";
    case rocblas_gemm_flags_fp16_alt_impl_rnz: return "fp16_alt_impl_round";
    case rocblas_gemm_flags_stochastic_rounding: return "stochastic_rounding";
    default: return text_of(std::int64_t{flags});
  }
}

}  // namespace rook
