// Borrows from a handle's workspace, as rocSOLVER does.
#pragma once

#include <gtest/gtest.h>

#include "common/device.hpp"

namespace rook::client {

class Loan {
 public:
  Loan(rocblas_handle handle, size_t bytes) {
    check(rocblas_device_malloc_alloc(handle, &loan_, 1, bytes));
    check(rocblas_device_malloc_ptr(loan_, &data));
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { EXPECT_EQ(rocblas_device_malloc_free(loan_), rocblas_status_success); }

  void* data = nullptr;

 private:
  rocblas_device_malloc_base* loan_ = nullptr;
};

// Which makes the workspace grow to that size.
inline void borrow_and_return(rocblas_handle handle, size_t bytes) { const Loan loan(handle, bytes); }

}  // namespace rook::client
