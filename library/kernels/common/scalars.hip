#include "kernels/common/scalars.hpp"

#include <array>
#include <cstring>
#include <vector>

#include "kernels/common/launch.hpp"

namespace rook {
namespace {

// Every scalar is made of aligned units of two bytes.
struct CopyScalars {
  using Unit = std::uint16_t;
  static constexpr int threads = 256, most_units = sizeof(Complex<double>) / sizeof(Unit);
  static constexpr KernelTraits traits{};

  struct Source {
    const Unit* from;
    Unit* to;
    Size count, stride;
    int units;
  } sources[2];

  ROOK_DEVICE void operator()(Size block) const {
    const Size member = (block * threads + thread_index()) / most_units;
    const int unit = thread_index() % most_units;
    repeat<2>([&](int i) {
      const Source& source = sources[i];
      if (member >= source.count || unit >= source.units) return;
      source.to[member * source.units + unit] = source.from[member * source.stride * source.units + unit];
    });
  }
};

Complex<double> value_at(const void* bytes, Type type) {
  Complex<double> value{};
  with_blas_type<Half, Bfloat16, std::int32_t>(type, [&](auto stored) {
    std::memcpy(&stored, bytes, sizeof stored);
    value = convert<Complex<double>>(stored);
  });
  return value;
}

}  // namespace

ScalarCopies::ScalarCopies(Queue& queue, std::span<Scalar* const> scalars, Size count) {
  const auto count_of = [&](const Scalar& scalar) { return scalar.stride == 0 ? 1 : count; };
  const auto bytes_for = [&](const Scalar& scalar) { return round_up(count_of(scalar) * bytes_of(scalar.type), 16); };
  Size bytes = 0, most = 0;
  for (const Scalar* scalar : scalars) bytes += bytes_for(*scalar);
  std::byte* next =
      bytes <= Scratch::scalar_bytes ? queue.scratch()->scalars : lease_.emplace(queue, bytes, Purpose::scalars).data;
  if (next == nullptr) throw Error{rocblas_status_memory_error};

  CopyScalars kernel{};
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    Scalar& scalar = *scalars[i];
    kernel.sources[i] = {.from = static_cast<const CopyScalars::Unit*>(scalar.pointer),
                         .to = reinterpret_cast<CopyScalars::Unit*>(next),
                         .count = count_of(scalar),
                         .stride = scalar.stride,
                         .units = bytes_of(scalar.type) / static_cast<int>(sizeof(CopyScalars::Unit))};
    most = greater(most, count_of(scalar));
    scalar.pointer = next;
    scalar.stride = scalar.stride == 0 ? 0 : 1;
    next += bytes_for(scalar);
  }
  launch(queue, divide_up(most * CopyScalars::most_units, CopyScalars::threads), kernel);
}

void read_on_host(Scalar& scalar) { scalar = {.type = scalar.type, .value = value_at(scalar.pointer, scalar.type)}; }

bool fetch(Queue& queue, Scalar& scalar, Size count) {
  if (scalar.pointer == nullptr) return true;
  const int size = bytes_of(scalar.type);
  if (size == 0 || scalar.type == types::i8) return false;
  if (queue.host_pointers) {
    read_on_host(scalar);
    return true;
  }
  if (queue.capturing()) return false;

  if (scalar.stride == 0) count = 1;
  Scalar packed = scalar;
  std::optional<ScalarCopies> copies;
  if (count > 1) copies.emplace(queue, std::array{&packed}, count);
  std::vector<std::byte> values(count * size);
  queue.read(values.data(), packed.pointer, count * size);
  const Complex<double> first = value_at(values.data(), scalar.type);
  for (Size member = 1; member < count; ++member) {
    if (!(value_at(&values[member * size], scalar.type) == first)) return false;
  }
  scalar = {.type = scalar.type, .value = first};
  return true;
}

}  // namespace rook
