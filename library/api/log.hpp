// The log files, which all handles and threads share, and how values are spelt in them.
#pragma once

#include <rocblas/rocblas.h>

#include <cstdint>
#include <string>

namespace rook {

enum class Log : std::uint8_t { trace, bench, profile };

// Points the logs that these rocblas_layer_mode bits turn on at the files that the environment names.
void open_logs(unsigned layers);

// Trace and bench lines are written at once and whole. Profile lines are counted, and written when the process ends.
void write_log(Log log, const std::string& line);

// Writes the profile so far, and starts a new one.
void flush_profile();

std::string text_of(std::int64_t number);
std::string text_of(const void* address);
std::string text_of(rocblas_operation op);
std::string text_of(rocblas_fill fill);
std::string text_of(rocblas_side side);
std::string text_of(rocblas_diagonal diag);
std::string text_of(rocblas_datatype type);
std::string text_of(rocblas_atomics_mode mode);
std::string text_of(rocblas_gemm_flags flags);
inline std::string text_of(const char* text) { return text; }

}  // namespace rook
