// Families of chips, and which compiled target an AMD chip runs. Host and device code both read a family from a
// target's name with the one function here, so they agree.
#pragma once

#include <span>
#include <string_view>

#include "arch/portability.hpp"

namespace rook {

// Chips of one family have the same wave width and matrix instructions.
enum class Family : std::uint8_t {
  plain,   // none: the CPU, and RDNA1 and RDNA2
  nvidia,  // mma.sync, but slow in double precision
  ampere,  // sm_80
  hopper,  // sm_90
  rdna3,
  rdna4,
  gcn,  // none, and 64 lanes like all that follow
  cdna1,
  cdna2,
  cdna3,
  cdna4,
};

constexpr bool is_nvidia(Family family) { return family >= Family::nvidia && family <= Family::hopper; }
constexpr bool is_rdna(Family family) { return family == Family::rdna3 || family == Family::rdna4; }
constexpr bool is_cdna(Family family) { return family >= Family::cdna1; }
constexpr int lanes_of(Family family) { return family >= Family::gcn ? 64 : 32; }

// What a block can have on an AMD chip.
constexpr Size lds_bytes_of(Family family) { return (family == Family::cdna4 ? 160 : 64) << 10; }

// The name may carry features, as gfx90a:xnack- does.
constexpr Family family_of(std::string_view target) {
  const auto is = [&](auto... prefixes) { return (target.starts_with(prefixes) || ...); };
  if (is("sm_")) return target == "sm_90" ? Family::hopper : target == "sm_80" ? Family::ampere : Family::nvidia;
  if (is("gfx908")) return Family::cdna1;
  if (is("gfx90a")) return Family::cdna2;
  if (is("gfx94", "gfx9-4-generic")) return Family::cdna3;
  if (is("gfx950")) return Family::cdna4;
  if (is("gfx8", "gfx9")) return Family::gcn;
  if (is("gfx110", "gfx115", "gfx11-generic")) return Family::rdna3;
  if (is("gfx120", "gfx12-generic")) return Family::rdna4;
  return Family::plain;
}

// The one of `targets` that HIP loads on an AMD chip: its own before a generic one. Empty if none fits.
std::string_view target_for(std::string_view chip, std::span<const std::string_view> targets, int hip_major);

}  // namespace rook
