#include "api/log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

#include "arch/error.hpp"

namespace rook {
namespace {

class Logs {
 public:
  // Never destroyed: other threads and static destructors may log while the process ends.
  static Logs& instance() {
    static Logs& logs = *new Logs;
    return logs;
  }

  void open(Log log, const char* variable) {
    const char* path = std::getenv(variable);
    if (path == nullptr) path = std::getenv("ROCBLAS_LOG_PATH");
    const std::scoped_lock lock(mutex_);
    destination(log) = path == nullptr ? stderr : file_at(path);
  }

  void write(Log log, const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (log == Log::profile) {
      ++profile_[line];
    } else {
      put(log, line);
    }
  }

  void flush_profile() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [line, count] : profile_)
      put(Log::profile, fmt::format("- {{ {}, call_count: {} }}", line, count));
    profile_.clear();
  }

 private:
  Logs() {
    std::at_quick_exit(rook::flush_profile);
    // A child must inherit neither a lock that another thread holds, nor its parent's calls.
    const auto in_child = [] {
      instance().profile_.clear();
      instance().mutex_.unlock();
    };
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); }, in_child);
  }

  // Appending keeps lines whole when another process writes to the file too.
  static std::FILE* emptied(const char* path) {
    const int descriptor = ::open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
    return descriptor < 0 ? nullptr : fdopen(descriptor, "a");
  }

  std::FILE*& destination(Log log) { return destinations_[static_cast<int>(log)]; }

  // Each file is opened, and so emptied, once in a process, however it is spelt, unless it has been removed since.
  std::FILE* file_at(const char* path) {
    std::error_code error;
    const auto name = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    auto [file, is_new] = files_.try_emplace(error ? path : name.c_str());
    std::FILE* const old = file->second;
    is_new = is_new || (old != nullptr && access(path, F_OK) != 0);
    if (is_new) file->second = emptied(path);
    if (is_new && file->second == nullptr) {
      warn(fmt::format("not logging to {}: {}", path, std::generic_category().message(errno)).c_str());
    }
    if (is_new && old != nullptr) {
      std::ranges::replace(destinations_, old, file->second);
      std::fclose(old);
    }
    return file->second;
  }

  void put(Log log, const std::string& line) {
    std::FILE* file = destination(log);
    if (file == nullptr) return;
    std::fputs((line + '\n').c_str(), file);
    std::fflush(file);
  }

  std::mutex mutex_;
  std::map<std::string, std::FILE*> files_;
  std::FILE* destinations_[3] = {};
  std::map<std::string, std::uint64_t> profile_;
};

// Later than an exit handler, so that calls from the program's own handlers and static destructors are counted.
[[gnu::destructor]] void flush_at_exit() { flush_profile(); }

std::string letter(std::string_view letters, unsigned index) { return {index < letters.size() ? letters[index] : ' '}; }

}  // namespace

void open_logs(unsigned layers) {
  if ((layers & (rocblas_layer_mode_log_trace | rocblas_layer_mode_log_internal)) != 0) {
    Logs::instance().open(Log::trace, "ROCBLAS_LOG_TRACE_PATH");
  }
  if ((layers & rocblas_layer_mode_log_bench) != 0) Logs::instance().open(Log::bench, "ROCBLAS_LOG_BENCH_PATH");
  if ((layers & rocblas_layer_mode_log_profile) != 0) Logs::instance().open(Log::profile, "ROCBLAS_LOG_PROFILE_PATH");
}

void write_log(Log log, const std::string& line) { Logs::instance().write(log, line); }

void flush_profile() {
  guarded([] {
    Logs::instance().flush_profile();
    return rocblas_status_success;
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
    default: return "invalid";
  }
}

}  // namespace rook
