// All that depends on ROCBLAS_ABI or the commit, and the other fixed texts.
#include <iterator>
#include <string_view>

#include "api/handle.hpp"
#include "commit.hpp"

namespace {

// PyTorch's TunableOp trusts stored solution indices while the version is the same, so that must tell builds apart.
// It is kept in a comma-separated file.
constexpr std::string_view version = ROOK_ROCBLAS_VERSION "." ROOK_RELEASE "-" ROOK_COMMIT;
constexpr std::string_view commit_hash = version.substr(sizeof ROOK_ROCBLAS_VERSION);

rocblas_status give_text(std::string_view text, char* buffer, size_t length) {
  if (buffer == nullptr) return rocblas_status_invalid_pointer;
  if (length <= text.size()) return rocblas_status_invalid_size;
  buffer[text.copy(buffer, length)] = '\0';
  return rocblas_status_success;
}

}  // namespace

rocblas_atomics_mode rook::default_atomics_mode() {
  return ROCBLAS_ABI == 4 ? rocblas_atomics_allowed : rocblas_atomics_not_allowed;
}

rocblas_status rocblas_get_version_string(char* buf, size_t len) { return give_text(version, buf, len); }
rocblas_status rocblas_get_version_string_size(size_t* len) { return rook::give(len, version.size() + 1); }
rocblas_status rocblas_get_commit_hash_string(char* buf, size_t len) { return give_text(commit_hash, buf, len); }
rocblas_status rocblas_get_commit_hash_string_size(size_t* len) { return rook::give(len, commit_hash.size() + 1); }

const char* rocblas_status_to_string(rocblas_status status) {
  static constexpr const char* names[] = {
      "rocblas_status_success",         "rocblas_status_invalid_handle",      "rocblas_status_not_implemented",
      "rocblas_status_invalid_pointer", "rocblas_status_invalid_size",        "rocblas_status_memory_error",
      "rocblas_status_internal_error",  "rocblas_status_perf_degraded",       "rocblas_status_size_query_mismatch",
      "rocblas_status_size_increased",  "rocblas_status_size_unchanged",      "rocblas_status_invalid_value",
      "rocblas_status_continue",        "rocblas_status_check_numerics_fail", "rocblas_status_excluded_from_build",
      "rocblas_status_arch_mismatch",
  };
  const auto number = static_cast<size_t>(status);
  return number < std::size(names) ? names[number] : "<undefined rocblas_status value>";
}
