// cuBLAS takes its arguments in rocBLAS's order, so one line here serves a routine in all its precisions.
#include <cublas_v2.h>

#include <map>
#include <memory>
#include <utility>

#include "bench/peer.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

struct Entry {
  size_t arity;  // without the handle
  cublasStatus_t (*thunk)(cublasHandle_t, const Word*);
};

template <class... Arguments> constexpr size_t arity(cublasStatus_t (* /*function*/)(cublasHandle_t, Arguments...)) {
  return sizeof...(Arguments);
}

template <auto function, size_t... at> constexpr Entry entry(std::index_sequence<at...> /*positions*/) {
  return {sizeof...(at), [](cublasHandle_t handle, const Word* words) { return function(handle, words[at]...); }};
}

template <auto function> constexpr Entry entry() {
  return entry<function>(std::make_index_sequence<arity(function)>());
}

// The GemmEx functions are overloaded on the compute type, which is their last argument but one.
template <class Input, class Output, class... Stride> struct GemmEx {
  template <class... Batch>
  using Type = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                  Input, cudaDataType, int, Stride..., Input, cudaDataType, int, Stride..., const void*,
                                  Output, cudaDataType, int, Stride..., Batch..., cublasComputeType_t,
                                  cublasGemmAlgo_t);
};

std::string key(std::string_view name) { return lower_case(without(name, "_")); }

// clang-format off
#define ROOK_ONE(name) {key(#name), entry<cublas##name>()}
#define ROOK_REAL(name) ROOK_ONE(S##name), ROOK_ONE(D##name)
#define ROOK_COMPLEX(name) ROOK_ONE(C##name), ROOK_ONE(Z##name)
#define ROOK_ALL(name) ROOK_REAL(name), ROOK_COMPLEX(name)

const std::map<std::string, Entry>& entries() {
  static const std::map<std::string, Entry> all{
      ROOK_ALL(scal), ROOK_ONE(Csscal), ROOK_ONE(Zdscal), ROOK_ALL(copy), ROOK_ALL(swap), ROOK_ALL(axpy),
      ROOK_ALL(rot), ROOK_ONE(Csrot), ROOK_ONE(Zdrot), ROOK_REAL(dot), ROOK_COMPLEX(dotu), ROOK_COMPLEX(dotc),
      ROOK_REAL(nrm2), ROOK_ONE(Scnrm2), ROOK_ONE(Dznrm2), ROOK_REAL(asum), ROOK_ONE(Scasum), ROOK_ONE(Dzasum),
      ROOK_ONE(Isamax), ROOK_ONE(Idamax), ROOK_ONE(Icamax), ROOK_ONE(Izamax),
      ROOK_ONE(Isamin), ROOK_ONE(Idamin), ROOK_ONE(Icamin), ROOK_ONE(Izamin),
      ROOK_ONE(ScalEx), ROOK_ONE(AxpyEx), ROOK_ONE(DotEx), ROOK_ONE(DotcEx), ROOK_ONE(Nrm2Ex), ROOK_ONE(RotEx),

      ROOK_ALL(gemv), ROOK_ALL(gemvBatched), ROOK_ALL(gemvStridedBatched), ROOK_ALL(gbmv),
      ROOK_ALL(symv), ROOK_REAL(sbmv), ROOK_REAL(spmv), ROOK_COMPLEX(hemv), ROOK_COMPLEX(hbmv), ROOK_COMPLEX(hpmv),
      ROOK_ALL(trmv), ROOK_ALL(tbmv), ROOK_ALL(tpmv), ROOK_ALL(trsv), ROOK_ALL(tbsv), ROOK_ALL(tpsv),
      ROOK_REAL(ger), ROOK_COMPLEX(geru), ROOK_COMPLEX(gerc), ROOK_ALL(syr), ROOK_ALL(syr2), ROOK_REAL(spr),
      ROOK_REAL(spr2), ROOK_COMPLEX(her), ROOK_COMPLEX(her2), ROOK_COMPLEX(hpr), ROOK_COMPLEX(hpr2),

      ROOK_ALL(gemm), ROOK_ALL(gemmBatched), ROOK_ALL(gemmStridedBatched), ROOK_ALL(symm), ROOK_COMPLEX(hemm),
      ROOK_ALL(syrk), ROOK_ALL(syr2k), ROOK_ALL(syrkx), ROOK_COMPLEX(herk), ROOK_COMPLEX(her2k), ROOK_COMPLEX(herkx),
      ROOK_ALL(trmm), ROOK_ALL(trsm), ROOK_ALL(trsmBatched), ROOK_ALL(geam), ROOK_ALL(dgmm),
      {"gemmex", entry<GemmEx<const void*, void*>::Type<>{cublasGemmEx}>()},
      {"gemmbatchedex", entry<GemmEx<const void* const*, void* const*>::Type<int>{cublasGemmBatchedEx}>()},
      {"gemmstridedbatchedex", entry<GemmEx<const void*, void*, long long>::Type<int>{cublasGemmStridedBatchedEx}>()},
  };
  return all;
}
// clang-format on

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw Unsupported("cuBLAS does not support the call");
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS returned ", cublasGetStatusName(status));
}

// 16-bit products sum in single precision, as ours do.
cublasComputeType_t compute_type(rocblas_datatype type) {
  if (type == rocblas_datatype_i32_r) return CUBLAS_COMPUTE_32I;
  return type == rocblas_datatype_f64_r || type == rocblas_datatype_f64_c ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

// rocBLAS's enumerators are distinct across its enums.
int64_t translated(int64_t enumerator) {
  static const std::map<int64_t, int64_t> values{
      {rocblas_operation_none, CUBLAS_OP_N},
      {rocblas_operation_transpose, CUBLAS_OP_T},
      {rocblas_operation_conjugate_transpose, CUBLAS_OP_C},
      {rocblas_fill_upper, CUBLAS_FILL_MODE_UPPER},
      {rocblas_fill_lower, CUBLAS_FILL_MODE_LOWER},
      {rocblas_side_left, CUBLAS_SIDE_LEFT},
      {rocblas_side_right, CUBLAS_SIDE_RIGHT},
      {rocblas_diagonal_non_unit, CUBLAS_DIAG_NON_UNIT},
      {rocblas_diagonal_unit, CUBLAS_DIAG_UNIT},
      {rocblas_datatype_f16_r, CUDA_R_16F},
      {rocblas_datatype_bf16_r, CUDA_R_16BF},
      {rocblas_datatype_f32_r, CUDA_R_32F},
      {rocblas_datatype_f64_r, CUDA_R_64F},
      {rocblas_datatype_f32_c, CUDA_C_32F},
      {rocblas_datatype_f64_c, CUDA_C_64F},
      {rocblas_datatype_i8_r, CUDA_R_8I},
      {rocblas_datatype_i32_r, CUDA_R_32I},
  };
  return values.at(enumerator);
}

std::function<void()> translate(cublasHandle_t handle, Call call) {
  const Function& function = *call.function;
  const auto found = entries().find(key(without(without(function.name, "rocblas_"), "_64")));
  if (found == entries().end()) return {};
  // cuBLAS's gemm_ex has no D, and with a half-precision compute type it would sum in half precision.
  const bool gemm_ex = function.family == "gemm_ex";
  if (gemm_ex && static_cast<void*>(call["c"]) != static_cast<void*>(call["d"])) return {};
  if (gemm_ex && static_cast<rocblas_datatype>(call["compute_type"]) == rocblas_datatype_f16_r) return {};

  std::vector<Word> words;
  for (const Parameter& parameter : function.parameters) {
    const std::string_view name = parameter.name;
    const int64_t number = call[name];
    if (parameter.kind != Kind::stride && number != static_cast<int>(number)) return {};
    if (gemm_ex && (name == "d" || name == "d_type" || name == "ldd" || name == "stride_d" ||
                    name == "solution_index" || name == "flags"))
      continue;
    if (gemm_ex && name == "algo") {
      words.emplace_back(CUBLAS_GEMM_DEFAULT);
    } else if (gemm_ex && name == "compute_type") {
      words.emplace_back(compute_type(call[name]));
    } else {
      words.push_back(parameter.is_enum() || parameter.kind == Kind::type ? Word(translated(number)) : call[name]);
    }
  }
  if (words.size() != found->second.arity) fail(function.name, " does not have the arguments of its cuBLAS twin");
  return [handle, words, thunk = found->second.thunk] { check(thunk(handle, words.data())); };
}

}  // namespace

Peer open_cublas(hipStream_t stream) {
  cublasHandle_t created = nullptr;
  check(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check(cublasSetStream(created, reinterpret_cast<cudaStream_t>(stream)));  // on this back end they are the same
  int version = 0;
  check(cublasGetVersion(created, &version));
  return {
      concat("cuBLAS ", version / 10000, '.', version / 100 % 100, '.', version % 100),
      [handle](bool on_device) {
        check(cublasSetPointerMode(handle.get(), on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
      },
      [handle](const Call& call) { return translate(handle.get(), call); },
  };
}

}  // namespace rook::client
