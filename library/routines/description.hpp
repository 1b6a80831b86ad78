// The words in which a routine describes itself.
//
// A description is a struct whose fields receive the C arguments (library/api/functions.toml), with
//   void describe(auto& arg)    lists the arguments once, in C order. Checks, logs and the numerics scan walk it.
//   void check(auto& checks)    gives the order of the checks (api/checks.hpp); the first that applies decides.
//   void run(Queue& queue)      does the work.
//   void adjust(auto& log)      makes rocBLAS's departures from C order in the logs (api/call_log.hpp).
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"
#include "runtime/shape.hpp"

namespace rook {

using Op = rocblas_operation;
using Fill = rocblas_fill;
using Side = rocblas_side;
using Diag = rocblas_diagonal;
using Layout = Shape::Layout;

enum class Form : std::uint8_t { plain, batched, strided_batched };

// The export through which a routine was called.
struct Entry {
  const char* name;
  const char* family;
  Form form;
  bool wide;                   // a _64 form
  bool typed;                  // an _ex form
  bool is_private = false;     // one of rocSOLVER's, which are neither logged nor scanned
  bool finds_scalars = false;  // in host or device memory, whatever the pointer mode says
};

// An argument's rocblas-bench flag and profile key. Without a key it is left out of the profile.
struct Name {
  const char* flag;
  const char* key;
};

// An operand's step and stride, as flags and keys.
struct OperandName {
  const char* step;
  const char* stride;
};

namespace names {
inline constexpr Name m{"m", "M"}, n{"n", "N"}, k{"k", "K"}, kl{"kl", "kl"}, ku{"ku", "ku"};
inline constexpr Name uplo{"uplo", "uplo"}, side{"side", "side"}, diag{"diag", "diag"};
inline constexpr Name trans_a{"transposeA", "transA"}, trans_b{"transposeB", "transB"};
inline constexpr Name alpha{"alpha", nullptr}, beta{"beta", nullptr};
inline constexpr OperandName a{"lda", "stride_a"}, b{"ldb", "stride_b"}, c{"ldc", "stride_c"}, d{"ldd", "stride_d"};
inline constexpr OperandName x{"incx", "stride_x"}, y{"incy", "stride_y"};
constexpr OperandName a_in(Layout layout) { return {layout == Layout::packed ? nullptr : a.step, a.stride}; }
}  // namespace names

// What a routine does with an operand.
struct Use {
  bool read, written;
  Scalar* factor;  // if this is zero, an operand that is only read is not needed
};

inline constexpr Use input{true, false, nullptr}, output{false, true, nullptr}, updated{true, true, nullptr};
inline constexpr Use partly_used{false, false, nullptr};  // may hold anything in places, so it is not scanned
inline Use input_times(Scalar& factor) { return {true, false, &factor}; }

template <class T> bool is_one_of(const T& value, std::initializer_list<std::type_identity_t<T>> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace rook
