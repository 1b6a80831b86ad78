#pragma once

#include <charconv>

#include "common/text.hpp"

namespace rook::client {

// The value of a key in a file.
template <class T> T number(std::string_view key, std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) {
    fail(key, " must be a ", std::is_integral_v<T> ? "whole " : "", "number, not '", text, "'");
  }
  return value;
}

}  // namespace rook::client
