#!/usr/bin/env python3
"""Multiplies PyTorch tensors where they are, on a PyTorch stream. Needs a GPU, and the amd or cuda back end."""

import argparse
import sys
from ctypes import CDLL, byref, c_char_p, c_float, c_void_p
from pathlib import Path

import torch

OPERATION_NONE = 111
DATATYPES = {torch.float16: 150, torch.float32: 151, torch.bfloat16: 168}


class Blas:
    """A handle on PyTorch's current device."""

    def __init__(self, library: Path) -> None:
        self.library = CDLL(str(library.resolve()))
        self.library.rocblas_status_to_string.restype = c_char_p
        self.handle = c_void_p()
        self.call("rocblas_create_handle", byref(self.handle))

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name}: {self.library.rocblas_status_to_string(status).decode()}")

    def matmul(self, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        """Queues a @ b, for contiguous matrices, on PyTorch's current stream. The result is in single precision."""
        (m, k), n = a.shape, b.shape[1]
        c = torch.empty(m, n, dtype=torch.float32, device=a.device)
        a_arguments, b_arguments, c_arguments = (
            (c_void_p(tensor.data_ptr()), DATATYPES[tensor.dtype], tensor.stride(0)) for tensor in (a, b, c)
        )
        self.call("rocblas_set_stream", self.handle, c_void_p(torch.cuda.current_stream().cuda_stream))
        # Tensors are stored by rows and rocBLAS's matrices by columns, so this asks for c^T = b^T a^T.
        product = (OPERATION_NONE, OPERATION_NONE, n, m, k, byref(c_float(1)), *b_arguments, *a_arguments)
        output = (byref(c_float(0)), *c_arguments, *c_arguments)
        self.call("rocblas_gemm_ex", self.handle, *product, *output, DATATYPES[torch.float32], 0, 0, 0)
        return c


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of librocblas.so")
    library = parser.parse_args().library
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU.")

    m, n, k = 1000, 1200, 800
    wrong = 0
    with torch.cuda.stream(torch.cuda.Stream()):
        blas = Blas(library)
        for dtype in DATATYPES:
            # Sums of small integers are exact in any order. Nothing but the stream orders these steps.
            a, b = (torch.randint(-4, 5, shape, device="cuda").to(dtype) for shape in ((m, k), (k, n)))
            right = int((blas.matmul(a, b).double() == a.double() @ b.double()).sum())
            print(f"{dtype}: {right} of {m * n} elements are right")
            wrong += m * n - right
        blas.call("rocblas_destroy_handle", blas.handle)
    return 0 if wrong == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
