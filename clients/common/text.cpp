#include "common/text.hpp"

#include <cctype>

namespace rook::client {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, at);
    pieces.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string without(std::string_view text, std::string_view part) {
  std::string rest(text);
  for (size_t at = rest.find(part); at != std::string::npos; at = rest.find(part, at)) rest.erase(at, part.size());
  return rest;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

}  // namespace rook::client
