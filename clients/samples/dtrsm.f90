! Solves A X = B on the device, for a lower triangular A. Compile include/rocblas/rocblas_module.f90 first.
program solve
  use, intrinsic :: iso_c_binding
  use rocblas
  implicit none

  interface
    integer(c_int) function hipMalloc(pointer, bytes) bind(c, name='hipMalloc')
      import
      type(c_ptr) :: pointer
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function hipFree(pointer) bind(c, name='hipFree')
      import
      type(c_ptr), value :: pointer
    end function
  end interface

  integer(c_int), parameter :: m = 40, n = 30, element_bytes = 8
  real(c_double), target :: a(m, m), b(m, n), x(m, n), alpha = 1
  type(c_ptr), target :: handle
  type(c_ptr) :: device_a, device_b
  integer :: i, j, right

  ! A is diagonally dominant, so the solution is accurate to a few units in the last place.
  a = reshape([((merge(mod(i + j, 3) - 1, 0, i > j) + merge(2 * m, 0, i == j), i = 1, m), j = 1, m)], shape(a))
  x = reshape([(mod(i, 9) - 4, i = 1, m * n)], shape(x))
  b = matmul(a, x)

  if (hipMalloc(device_a, c_sizeof(a)) /= 0) error stop 'hipMalloc failed'
  if (hipMalloc(device_b, c_sizeof(b)) /= 0) error stop 'hipMalloc failed'
  call check(rocblas_set_matrix(m, m, element_bytes, c_loc(a), m, device_a, m))
  call check(rocblas_set_matrix(m, n, element_bytes, c_loc(b), m, device_b, m))
  call check(rocblas_create_handle(c_loc(handle)))
  call check(rocblas_dtrsm(handle, rocblas_side_left, rocblas_fill_lower, rocblas_operation_none, &
                           rocblas_diagonal_non_unit, m, n, c_loc(alpha), device_a, m, device_b, m))
  call check(rocblas_get_matrix(m, n, element_bytes, device_b, m, c_loc(b), m))
  call check(rocblas_destroy_handle(handle))
  if (hipFree(device_a) /= 0) error stop 'hipFree failed'
  if (hipFree(device_b) /= 0) error stop 'hipFree failed'

  right = count(abs(b - x) <= m * epsilon(x) * maxval(abs(x)))
  print '(a, i0, a, i0, a)', 'dtrsm: ', right, ' of ', m * n, ' elements are right'
  if (right /= m * n) error stop

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == rocblas_status_success) return
    print '(a, i0)', 'rocBLAS status ', status
    error stop
  end subroutine

end program
