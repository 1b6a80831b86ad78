#include "common/element.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace rook::client {
namespace {

constexpr std::array<Element, 9> elements{{
    {rocblas_datatype_f16_r, "f16_r", 'h', 2, false, 0x1p-11, 0x1p-24, 0x7d50},
    {rocblas_datatype_bf16_r, "bf16_r", 'b', 2, false, 0x1p-8, 0x1p-133, 0x7f90},
    {rocblas_datatype_f32_r, "f32_r", 's', 4, false, 0x1p-24, 0x1p-149, 0x7f955550},
    {rocblas_datatype_f64_r, "f64_r", 'd', 8, false, 0x1p-53, 0x1p-1074, 0x7ff5555555555550},
    {rocblas_datatype_f32_c, "f32_c", 'c', 8, true, 0x1p-24, 0x1p-149, 0x7f955550},
    {rocblas_datatype_f64_c, "f64_c", 'z', 16, true, 0x1p-53, 0x1p-1074, 0x7ff5555555555550},
    {rocblas_datatype_i8_r, "i8_r", 'i', 1, false, 0, 0, 0x50},
    {rocblas_datatype_i32_r, "i32_r", 'I', 4, false, 0, 0, 0x55555550},
    {rocblas_datatype_invalid, "i64_r", 'L', 8, false, 0, 0, 0x5555555555555550},
}};

template <class T> T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> void write(std::byte* to, T value) { std::memcpy(to, &value, sizeof value); }

uint16_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7fc0 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

}  // namespace

const Element& Element::real() const { return complex ? element(letter == 'c' ? 's' : 'd') : *this; }

Value Element::load(const std::byte* from) const {
  switch (letter) {
    case 'h': return static_cast<float>(read<_Float16>(from));
    case 'b': return std::bit_cast<float>(uint32_t{read<uint16_t>(from)} << 16);
    case 's': return read<float>(from);
    case 'd': return read<double>(from);
    case 'c': return read<std::complex<float>>(from);
    case 'z': return read<Value>(from);
    case 'i': return read<int8_t>(from);
    case 'I': return read<int32_t>(from);
    default: return static_cast<double>(read<int64_t>(from));
  }
}

void Element::store(std::byte* to, Value value) const {
  switch (letter) {
    case 'h': write(to, static_cast<_Float16>(value.real())); break;
    case 'b': write(to, to_bfloat16(static_cast<float>(value.real()))); break;
    case 's': write(to, static_cast<float>(value.real())); break;
    case 'd': write(to, value.real()); break;
    case 'c': write(to, std::complex<float>(value)); break;
    case 'z': write(to, value); break;
    case 'i': write(to, static_cast<int8_t>(std::llround(value.real()))); break;
    case 'I': write(to, static_cast<int32_t>(std::llround(value.real()))); break;
    default: write(to, std::llround(value.real()));
  }
}

Value Element::rounded(Value value) const {
  std::array<std::byte, sizeof(Value)> bytes{};
  store(bytes.data(), value);
  return load(bytes.data());
}

const Element* find_element(std::string_view name_or_letter) {
  for (const Element& type : elements) {
    if (name_or_letter == type.name || name_or_letter == std::string_view(&type.letter, 1)) return &type;
  }
  return nullptr;
}

const Element& element(char letter) {
  return elements.at(std::ranges::find(elements, letter, &Element::letter) - elements.begin());
}

const Element& element(rocblas_datatype datatype) {
  return elements.at(std::ranges::find(elements, datatype, &Element::datatype) - elements.begin());
}

}  // namespace rook::client
