#include "arch/family.hpp"

#include <algorithm>
#include <utility>

namespace rook {
namespace {

// The chips of LLVM's generic targets, by how their names start.
constexpr std::pair<std::string_view, std::string_view> generic_targets[] = {
    {"gfx900", "gfx9-generic"},    {"gfx902", "gfx9-generic"},   {"gfx904", "gfx9-generic"},
    {"gfx906", "gfx9-generic"},    {"gfx909", "gfx9-generic"},   {"gfx90c", "gfx9-generic"},
    {"gfx942", "gfx9-4-generic"},  {"gfx950", "gfx9-4-generic"}, {"gfx101", "gfx10-1-generic"},
    {"gfx103", "gfx10-3-generic"}, {"gfx110", "gfx11-generic"},  {"gfx115", "gfx11-generic"},
    {"gfx120", "gfx12-generic"}};

std::string_view without_features(std::string_view name) { return name.substr(0, name.find(':')); }

// A target that names a feature, such as :xnack+, runs only where the chip has it set that way.
bool has_features_of(std::string_view chip, std::string_view target) {
  for (std::size_t at = 0; (at = target.rfind(':')) != std::string_view::npos; target = target.substr(0, at)) {
    if (chip.find(target.substr(at)) == std::string_view::npos) return false;
  }
  return true;
}

}  // namespace

std::string_view target_for(std::string_view chip, std::span<const std::string_view> targets, int hip_major) {
  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find_if(targets, [&](std::string_view target) {
      return without_features(target) == name && has_features_of(chip, target);
    });
    return found == targets.end() ? std::string_view{} : *found;
  };
  if (const std::string_view own = named(without_features(chip)); !own.empty()) return own;
  // HIP 6 does not know that a generic target serves these.
  if (hip_major < 7 && (chip.starts_with("gfx1152") || chip.starts_with("gfx1153"))) return {};
  for (const auto& [prefix, generic] : generic_targets) {
    if (chip.starts_with(prefix)) return named(generic);
  }
  return {};
}

}  // namespace rook
