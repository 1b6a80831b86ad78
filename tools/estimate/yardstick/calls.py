"""Makes a case's call through a library's public functions."""

import ctypes
import os
from ctypes import byref, c_double, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

from . import ModelError
from .cases import BYTES, Case

# native/memory.hpp takes the first three for matrices, and 0x10 << 40 to 0x20 << 40 for workspace.
MATRICES_AT = (1 << 40, 2 << 40, 3 << 40)
A, B, C = (c_void_p(address) for address in MATRICES_AT)
WORKSPACE = c_void_p(0x1F << 40)
# Arrays of pointers count as workspace. They lie apart from the heap, so that they move no other case's addresses.
ARRAYS = [c_void_p((0x1E << 40) + (number << 20)) for number in range(3)]

OPERATIONS = {"N": 111, "T": 112}
LOWER = 122
STANDARD_ALGO, INDEXED_ALGO = 0, 1
HOST_TO_DEVICE = 1


class Library:
    def __init__(self, path: Path) -> None:
        self.library, self.handle = ctypes.CDLL(str(path), os.RTLD_LAZY), c_void_p()

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise ModelError(f"{function} returned status {status}")

    def prepare(self, case: Case) -> None:
        """Writes what the call expects to find in device memory."""

    def solutions(self, case: Case) -> list[int]:
        raise ModelError("only rocBLAS lists solutions")

    def multiply(self, case: Case, solution: int = 0) -> None:
        """Solution 0 is the library's own choice."""
        raise NotImplementedError


def scalars(case: Case) -> tuple[object, object]:
    """Alpha and beta. Each has an imaginary part of zero, which a real routine does not read."""
    if case.type == "i":
        return byref(c_int(-1)), byref(c_int(int(case.beta)))
    if case.type in ("d", "z"):
        return (c_double * 2)(-1, 0), (c_double * 2)(case.beta, 0)
    return (c_float * 2)(-1, 0), (c_float * 2)(case.beta, 0)


def shapes(case: Case) -> list[tuple[int, int]]:
    """The rows and columns of A, B and C in memory."""
    m, n, k = case.m, case.n, case.k
    return [(m, k) if case.ta == "N" else (k, m), (k, n) if case.tb == "N" else (n, k), (m, n)]


class Rocblas(Library):
    # The rocblas_datatype of A and B, of C, and of the sums.
    TYPES = {
        "h": (150, 150, 151),
        "b": (168, 168, 151),
        "s": (151, 151, 151),
        "d": (152, 152, 152),
        "c": (154, 154, 154),
        "z": (155, 155, 155),
        "i": (160, 162, 162),
    }

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.call("rocblas_create_handle", byref(self.handle))

    def prepare(self, case: Case) -> None:
        if case.routine != "gemm_b":
            return
        runtime = ctypes.CDLL(None)  # the stand-in is among the process's global symbols
        element_bytes = (BYTES[case.type], BYTES[case.type], case.result_bytes)
        for array, start, size, (rows, columns) in zip(ARRAYS, MATRICES_AT, element_bytes, shapes(case)):
            members = [start + member * rows * columns * size for member in range(case.batch)]
            pointers = (c_uint64 * case.batch)(*members)
            runtime.hipMemcpy(array, pointers, c_size_t(ctypes.sizeof(pointers)), HOST_TO_DEVICE)

    def gemm_arguments(self, case: Case) -> list[object]:
        """Those before `algo`. D is C."""
        given, result, compute = self.TYPES[case.type]
        operands: list[list[object]] = []
        for matrix, array, kind, (rows, columns) in zip((A, B, C), ARRAYS, (given, given, result), shapes(case)):
            if case.routine == "gemm_b":
                operands.append([array, kind, rows])
            else:
                operands.append([matrix, kind, rows, c_int64(rows * columns)])
        a, b, c = operands
        alpha, beta = scalars(case)
        problem = [OPERATIONS[case.ta], OPERATIONS[case.tb], case.m, case.n, case.k]
        return [self.handle, *problem, alpha, *a, *b, beta, *c, *c, case.batch, compute]

    def solutions(self, case: Case) -> list[int]:
        function, flags = "rocblas_gemm_strided_batched_ex_get_solutions", 0
        arguments, count = [*self.gemm_arguments(case), INDEXED_ALGO, flags], c_int()
        self.call(function, *arguments, None, byref(count))
        if not count.value:
            raise ModelError("the library lists no solution")
        listed = (c_int * count.value)()
        self.call(function, *arguments, listed, byref(count))
        return list(listed)[: count.value]

    def syrk(self, case: Case) -> None:
        lda = case.n if case.ta == "N" else case.k
        a, c = (A, lda, c_int64(case.n * case.k)), (C, case.n, c_int64(case.n * case.n))
        alpha, beta = scalars(case)
        problem = [LOWER, OPERATIONS[case.ta], case.n, case.k]
        self.call(f"rocblas_{case.type}syrk_strided_batched", self.handle, *problem, alpha, *a, beta, *c, case.batch)

    def multiply(self, case: Case, solution: int = 0) -> None:
        if case.routine == "syrk":
            return self.syrk(case)
        function = "rocblas_gemm_batched_ex" if case.routine == "gemm_b" else "rocblas_gemm_strided_batched_ex"
        algo, flags = INDEXED_ALGO if solution else STANDARD_ALGO, 0
        self.call(function, *self.gemm_arguments(case), algo, solution, flags)


class Hipblaslt(Library):
    """Only for the reference on chips where AMD's rocBLAS hands GEMM to it. Takes the heuristic's first choice."""

    TYPES = {"h": (2, 2, 2, 0), "b": (14, 14, 2, 0), "s": (0, 0, 2, 0), "d": (1, 1, 7, 1), "i": (3, 10, 9, 10)}
    WORKSPACE_BYTES = 32 << 20

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.call("hipblasLtCreate", byref(self.handle))

    def create(self, kind: str, *arguments: object) -> c_void_p:
        made = c_void_p()
        self.call(f"hipblasLt{kind}Create", byref(made), *arguments)
        return made

    def set(self, kind: str, target: c_void_p, *values: tuple[int, c_int | c_int64]) -> None:
        for attribute, value in values:
            self.call(f"hipblasLt{kind}SetAttribute", target, attribute, byref(value), c_size_t(ctypes.sizeof(value)))

    def multiply(self, case: Case, solution: int = 0) -> None:
        if not case.is_real_gemm:
            raise ModelError("only real, strided gemm is called in hipBLASLt")
        given, result, compute, scale = self.TYPES[case.type]
        layouts = []
        for kind, (rows, columns) in zip((given, given, result), shapes(case)):
            layouts.append(self.create("MatrixLayout", kind, c_int64(rows), c_int64(columns), c_int64(rows)))
            self.set("MatrixLayout", layouts[-1], (0, c_int(case.batch)), (1, c_int64(rows * columns)))
        product, wishes = self.create("MatmulDesc", compute, scale), self.create("MatmulPreference")
        self.set("MatmulDesc", product, (0, c_int(OPERATIONS[case.ta])), (1, c_int(OPERATIONS[case.tb])))
        self.set("MatmulPreference", wishes, (1, c_int64(self.WORKSPACE_BYTES)))
        (a, b, c), (alpha, beta) = layouts, scalars(case)
        choice, found = ctypes.create_string_buffer(256), c_int()
        self.call("hipblasLtMatmulAlgoGetHeuristic", self.handle, product, a, b, c, c, wishes, 1, choice, byref(found))
        if not found.value:
            raise ModelError("hipBLASLt has no kernel")
        self.call("hipblasLtMatmul", self.handle, product, alpha, A, a, B, b, beta, C, c, C, c, choice, WORKSPACE,
                  c_size_t(self.WORKSPACE_BYTES), None)


def load(path: Path) -> Library:
    return Hipblaslt(path) if path.name.startswith("libhipblaslt") else Rocblas(path)
