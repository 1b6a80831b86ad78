#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rook::client {

template <class... Parts> std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts> [[noreturn]] void fail(const Parts&... parts) { throw std::runtime_error(concat(parts...)); }

// The non-empty pieces of `text` between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " ");
std::string without(std::string_view text, std::string_view part);
std::string lower_case(std::string_view text);

}  // namespace rook::client
