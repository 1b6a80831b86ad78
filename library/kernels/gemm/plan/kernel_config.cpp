#include "kernels/gemm/plan/kernel_config.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rook {
namespace {

// A type's place here is a digit of its kernels' indices.
constexpr std::pair<Type, const char*> type_names[] = {{types::f16, "f16"}, {types::bf16, "bf16"}, {types::i8, "i8"},
                                                       {types::f32, "f32"}, {types::f64, "f64"},   {types::c32, "c32"},
                                                       {types::c64, "c64"}};

void identify(KernelConfig& kernel, const char* label) {
  const auto* type = std::ranges::find(type_names, kernel.input, &std::pair<Type, const char*>::first);
  kernel.index = (kernel.id * 10 + static_cast<int>(type - type_names)) * 1000;
  kernel.name = fmt::format("gemm_{}_{}_{}_{}x{}x{}{}_{}", kernel.mainloop, kernel.instruction, type->second,
                            kernel.tile.m, kernel.tile.n, kernel.tile.k, kernel.variant, label);
}

}  // namespace

const Kernels& all_kernels() {
  // Never destroyed: handles may be used by other static destructors.
  static const Kernels& kernels = *[] {
    auto all = std::make_unique<Kernels>();
    for (const auto* list = Registered<KernelList>::first; list != nullptr; list = list->next) {
      std::size_t next = all->size();
      for (list->add(*all); next < all->size(); ++next) identify(*(*all)[next], list->label);
    }
    std::ranges::sort(*all, {}, &KernelConfig::index);
    return all.release();
  }();
  return kernels;
}

}  // namespace rook
