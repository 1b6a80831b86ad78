// For tests of what the library reads from the environment when a handle is made.
#pragma once

#include <cstdlib>
#include <string>

namespace rook::client {

// Sets a variable until the end of a scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

}  // namespace rook::client
