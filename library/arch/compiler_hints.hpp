// Each of these steers one compiler, and changes no value. For kernel files only.
#pragma once

#include <type_traits>

#include "arch/portability.hpp"

namespace rook {

// nvcc cannot trace the value back. It then keeps the value instead of computing it again at each
// use, and cannot compute what follows from it long before it is needed. A pointer must be to device memory.
template <class T> ROOK_DEVICE T opaque(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_pointer_v<T>)
    return static_cast<T>(__cvta_global_to_generic(opaque(__cvta_generic_to_global(value))));
  else if constexpr (sizeof(T) == 8)
    asm volatile("" : "+l"(value));
  else
    asm volatile("" : "+r"(value));
#endif
  return value;
}

// AMD's clang must have the value in registers by here: it can put off neither computing it, which
// would hold on to its inputs, nor waiting for its loads, which would slow the paths that join this one.
template <class T> ROOK_DEVICE T materialized(T value) {
#ifdef __AMDGCN__
  using Vector = std::uint32_t __attribute__((ext_vector_type(sizeof(T) / 4)));
  auto words = bits_as<std::conditional_t<sizeof(T) == 4, std::uint32_t, Vector>>(value);
  asm volatile("" : "+v"(words));
  value = bits_as<T>(words);
#endif
  return value;
}

// AMD's clang moves no instruction across this.
ROOK_DEVICE void keep_order() {
#ifdef __AMDGCN__
  __builtin_amdgcn_sched_barrier(0);
#endif
}

// A copy. A matrix instruction takes its operand from adjacent registers, and NVIDIA's
// assembler repeats a plain copy into them for every instruction that uses it.
template <class T> ROOK_DEVICE T in_own_registers(T value) {
#ifdef __CUDA_ARCH__
  auto words = bits_as<Vec<unsigned, sizeof(T) / 4>>(value);
  repeat<sizeof(T) / 4>([&](int i) { words[i] ^= threadIdx.y; });  // which is 0
  return bits_as<T>(words);
#else
  return value;
#endif
}

// Tells both that a pointer read from a pointer array is to device memory.
template <class T> ROOK_ANYWHERE T* in_device_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#elif defined(__AMDGCN__)
  // Else accesses are flat ones, and every wait for LDS waits for them too. A plain cast would be optimised away.
  pointer = (T*)reinterpret_cast<__attribute__((address_space(1))) T*>(reinterpret_cast<std::uintptr_t>(pointer));
#endif
  return pointer;
}

}  // namespace rook
