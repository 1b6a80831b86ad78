#!/usr/bin/env python3
"""Computes y = alpha A x + beta y on the device, through ctypes. The libraries are found on LD_LIBRARY_PATH."""

import sys
from ctypes import CDLL, Array, byref, c_char_p, c_double, c_size_t, c_void_p, sizeof

OPERATION_NONE = 111

hip, rocblas = CDLL("libamdhip64.so"), CDLL("librocblas.so")
rocblas.rocblas_status_to_string.restype = c_char_p


def check(status: int) -> None:
    if status != 0:
        sys.exit(rocblas.rocblas_status_to_string(status).decode())


def to_device(values: list[int]) -> c_void_p:
    array = (c_double * len(values))(*values)
    pointer = c_void_p()
    if hip.hipMalloc(byref(pointer), c_size_t(sizeof(array))) != 0:
        sys.exit("hipMalloc failed")
    check(rocblas.rocblas_set_vector(len(values), sizeof(c_double), array, 1, pointer, 1))
    return pointer


def to_host(pointer: c_void_p, count: int) -> "Array[c_double]":
    array = (c_double * count)()
    check(rocblas.rocblas_get_vector(count, sizeof(c_double), pointer, 1, array, 1))
    return array


def main() -> int:
    m, n, alpha, beta = 70, 50, 2, -1
    a, x, y = [i % 7 - 3 for i in range(m * n)], [i % 5 for i in range(n)], list(range(m))
    device_a, device_x, device_y = to_device(a), to_device(x), to_device(y)

    handle = c_void_p()
    check(rocblas.rocblas_create_handle(byref(handle)))
    alpha_at, beta_at = byref(c_double(alpha)), byref(c_double(beta))
    check(rocblas.rocblas_dgemv(handle, OPERATION_NONE, m, n, alpha_at, device_a, m, device_x, 1, beta_at, device_y, 1))
    result = to_host(device_y, m)
    check(rocblas.rocblas_destroy_handle(handle))
    for pointer in (device_a, device_x, device_y):
        hip.hipFree(pointer)

    right = sum(result[i] == alpha * sum(a[i + j * m] * x[j] for j in range(n)) + beta * y[i] for i in range(m))
    print(f"dgemv: {right} of {m} elements are right")
    return 0 if right == m else 1


if __name__ == "__main__":
    sys.exit(main())
