// What memory holds. docs/estimate.md lists the defaults.
#pragma once

#include "prices.hpp"

// The same in yardstick/engine.py. The matrices lie at 1, 2 and 3 << 40 (yardstick/calls.py).
constexpr u64 arguments_at = u64{0x7000} << 32, packet_at = arguments_at + (1 << 20), descriptor_at = packet_at + 64;

inline bool in_matrix(u64 address) { return address - (u64{1} << 39) < u64{4} << 40; }
inline bool in_workspace(u64 address) { return address >> 44 == 1; }

// Arguments, constants, and what the host wrote. Everything else outside the matrices is zero.
class KnownMemory {
 public:
  void add(u64 address, std::string bytes) { regions_[address] = std::move(bytes); }

  bool holds(u64 address) const { return find(address) != regions_.end(); }

  u32 read(u64 address, int bytes = 4) const {
    u32 word = in_matrix(address) ? static_cast<u32>(low_bits(matrix_word, 8 * bytes)) : 0;
    if (const auto region = find(address); region != regions_.end()) {
      region->second.copy(reinterpret_cast<char*>(&word), bytes, address - region->first);
    }
    return word;
  }

 private:
  using Regions = std::map<u64, std::string, std::greater<>>;
  Regions::const_iterator find(u64 address) const {
    const auto region = regions_.lower_bound(address);
    return region != regions_.end() && address - region->first < region->second.size() ? region : regions_.end();
  }
  Regions regions_;
};

inline KnownMemory known_memory;

// A block's LDS. It starts full of matrix data, and costs nothing to read until something else is written.
class Lds {
 public:
  bool is_all_data() const { return words_.empty(); }

  u32 read(u32 address, int bytes, Doubt& doubt) const {
    u32 word = 0;
    if (is_all_data()) return static_cast<u32>(low_bits(matrix_word, 8 * bytes));
    if (address > size - 4) return 0;
    std::memcpy(&word, reinterpret_cast<const char*>(words_.data()) + address, 4);
    if (!doubts_.empty()) doubt.add(doubts_[address / 4]);
    return static_cast<u32>(low_bits(word, 8 * bytes));
  }

  void write(u32 address, int bytes, u32 word, const Doubt& doubt) {
    if (address > size - 4 || (is_all_data() && !doubt.any() && is_data(word, bytes))) return;
    if (is_all_data()) words_.assign(size / 4, matrix_word);
    std::copy_n(reinterpret_cast<const char*>(&word), bytes, reinterpret_cast<char*>(words_.data()) + address);
    if (doubt.any()) doubts_.resize(size / 4);
    if (!doubts_.empty()) doubts_[address / 4] = doubt;
  }

  static bool is_data(u32 word, int bytes) { return bytes > 1 && !low_bits(word ^ matrix_word, 8 * bytes); }

 private:
  static constexpr u32 size = 160 << 10;
  std::vector<u32> words_;
  std::vector<Doubt> doubts_;
};
