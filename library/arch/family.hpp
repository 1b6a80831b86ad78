// The features of each family of chips. Host and device code both find a family here, by the name of a compiled target,
// so they agree.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "arch/numbers.hpp"

namespace rook {

enum class MatrixUnit : std::uint8_t { none, mma, mfma, wmma };

// Multiply-adds a clock on one multiprocessor, or 0 without such an instruction.
struct Rates {
  double f64, f32, f16, bf16, i8;

  template <class T> constexpr double of() const {
    if constexpr (is_complex<T>) return of<Real<T>>() / 4;
    return sizeof(T) == 8 ? f64 : sizeof(T) == 4 ? f32 : sizeof(T) == 1 ? i8 : std::is_same_v<T, Half> ? f16 : bf16;
  }
};

struct Family {
  std::string_view name;
  std::string_view targets[3];  // how their names start
  int lanes = 32;
  int shared_kib = 64;  // the most that a block can have
  int line_bytes = 128;
  int compute_units = 1;        // of a multiprocessor; a block runs on one
  int chiplet_size = 0;         // multiprocessors with an L2 cache of their own, which get blocks in turn; 0 for all
  bool loads_unaligned = true;  // 16 bytes at once, from any address
  bool has_wgmma = false;       // and with it the tensor memory accelerator, clusters and dependent launches
  Rates fma;
  MatrixUnit matrix_unit = MatrixUnit::none;
  int generation = 0;  // of that unit's instructions
  Rates matrix;
};

// The first match counts, and the last row serves the CPU too.
// clang-format off
inline constexpr Family families[] = {
    {.name = "sm80", .targets = {"sm_80"}, .shared_kib = 163, .loads_unaligned = false, .fma = {.f64 = 32, .f32 = 64},
     .matrix_unit = MatrixUnit::mma, .matrix = {.f64 = 64, .f16 = 1024, .bf16 = 1024, .i8 = 2048}},
    {.name = "sm90", .targets = {"sm_90"}, .shared_kib = 227, .loads_unaligned = false, .has_wgmma = true,
     .fma = {.f64 = 64, .f32 = 128},
     .matrix_unit = MatrixUnit::mma, .matrix = {.f64 = 128, .f16 = 1024, .bf16 = 1024, .i8 = 2048}},
    {.name = "sm100", .targets = {"sm_100"}, .shared_kib = 227, .loads_unaligned = false, .fma = {.f64 = 64, .f32 = 128},
     .matrix_unit = MatrixUnit::mma, .matrix = {.f64 = 64, .f16 = 1024, .bf16 = 1024, .i8 = 2048}},
    {.name = "sm120", .targets = {"sm_12"}, .shared_kib = 99, .loads_unaligned = false, .fma = {.f64 = 2, .f32 = 128},
     .matrix_unit = MatrixUnit::mma, .matrix = {.f64 = 2, .f16 = 512, .bf16 = 512, .i8 = 1024}},
    {.name = "sm86", .targets = {"sm_"}, .shared_kib = 99, .loads_unaligned = false, .fma = {.f64 = 2, .f32 = 128},
     .matrix_unit = MatrixUnit::mma, .matrix = {.f64 = 2, .f16 = 512, .bf16 = 512, .i8 = 1024}},
    {.name = "cdna1", .targets = {"gfx908"}, .lanes = 64, .line_bytes = 64, .fma = {.f64 = 32, .f32 = 64},
     .matrix_unit = MatrixUnit::mfma, .generation = 1, .matrix = {.f32 = 128, .f16 = 512, .bf16 = 256, .i8 = 512}},
    {.name = "cdna2", .targets = {"gfx90a"}, .lanes = 64, .fma = {.f64 = 64, .f32 = 64},
     .matrix_unit = MatrixUnit::mfma, .generation = 2,
     .matrix = {.f64 = 128, .f32 = 128, .f16 = 512, .bf16 = 512, .i8 = 512}},
    {.name = "cdna3", .targets = {"gfx94", "gfx9-4-generic"}, .lanes = 64, .chiplet_size = 38,
     .fma = {.f64 = 64, .f32 = 64}, .matrix_unit = MatrixUnit::mfma, .generation = 3,
     .matrix = {.f64 = 128, .f32 = 128, .f16 = 1024, .bf16 = 1024, .i8 = 2048}},
    {.name = "cdna4", .targets = {"gfx950"}, .lanes = 64, .shared_kib = 160, .chiplet_size = 32,
     .fma = {.f64 = 64, .f32 = 64}, .matrix_unit = MatrixUnit::mfma, .generation = 4,
     .matrix = {.f64 = 64, .f32 = 128, .f16 = 2048, .bf16 = 2048, .i8 = 4096}},
    {.name = "gcn", .targets = {"gfx8", "gfx9"}, .lanes = 64, .line_bytes = 64,
     .fma = {.f64 = 32, .f32 = 64, .f16 = 64, .bf16 = 64, .i8 = 64}},
    {.name = "rdna3", .targets = {"gfx110", "gfx115", "gfx11-generic"}, .compute_units = 2, .fma = {.f64 = 4, .f32 = 256},
     .matrix_unit = MatrixUnit::wmma, .generation = 3, .matrix = {.f16 = 512, .bf16 = 512, .i8 = 512}},
    {.name = "rdna4", .targets = {"gfx120", "gfx12-generic"}, .compute_units = 2, .fma = {.f64 = 4, .f32 = 256},
     .matrix_unit = MatrixUnit::wmma, .generation = 4, .matrix = {.f16 = 1024, .bf16 = 1024, .i8 = 2048}},
    {.name = "rdna2", .compute_units = 2, .fma = {.f64 = 8, .f32 = 128, .f16 = 128, .bf16 = 128, .i8 = 512}},
};
// clang-format on

// The name may carry features, as gfx90a:xnack- does.
constexpr const Family& family_of(std::string_view target) {
  for (const Family& family : families) {
    for (const std::string_view start : family.targets) {
      if (!start.empty() && target.starts_with(start)) return family;
    }
  }
  return families[std::size(families) - 1];
}

// In a kernel, the family that it was compiled for. `host` takes it from the chip that it poses as.
#if defined(ROOK_HOST)
const Family& target_family();
#elif defined(__amdgcn_target_id__)
constexpr Family compiled_family = family_of(__amdgcn_target_id__);
constexpr Family target_family() { return compiled_family; }
#elif defined(ROOK_AMD)
constexpr Family target_family() { return family_of(""); }  // in the compiler's pass for the CPU, which emits no kernel
#endif

// The one of `targets` that HIP loads on an AMD chip: its own before a generic one. Empty if none fits.
std::string_view target_for(std::string_view chip, std::span<const std::string_view> targets, int hip_major);

}  // namespace rook
