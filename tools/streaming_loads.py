"""Holds the kernels whose limit is memory to loads that keep it busy."""

import re
from collections.abc import Iterator

from code_objects import Kernel
from memory_order import jump_address

WIDE_LOAD = re.compile(r"global_load_(dwordx4|b128)")
LOAD_WAIT = re.compile(r"s_wait_loadcnt|s_waitcnt .*vmcnt")
NON_TEMPORAL = re.compile(r"\b(nt|slc|TH_LOAD_NT)\b")

# The wide loads that must be in flight together. A thread of axpy or dot has four of x and four of y.
LEAST_IN_FLIGHT = {r"Gemv<": 4, r"Map<.*Axpy<": 8, r"Reduce<Dot<": 8, r"Update<": 4, r"TriangleTiles<": 4}
STREAMING = ("Gemv<", "Map<", "Reduce<")
REDUCING = ("Gemv<", "Reduce<", "TriangleTiles<")


def most_in_flight(kernel: Kernel) -> int:
    """The most wide loads that follow each other with no wait, branch or branch target between them."""
    code = kernel.instructions
    jumps = {index: jump_address(code, index) for index in range(len(code))}
    targets = set(jumps.values())
    most = count = 0
    for index, (opcode, operands, address) in enumerate(code):
        if address in targets or jumps[index] is not None or LOAD_WAIT.match(f"{opcode} {operands}"):
            count = 0
        count += bool(WIDE_LOAD.match(opcode))
        most = max(most, count)
    return most


def faults_of(kernel: Kernel, allows_flat: bool) -> Iterator[str]:
    if not allows_flat and any(opcode.startswith("flat_load") for opcode in kernel.opcodes):
        yield "has a flat load, which every wait for LDS waits for"
    for pattern, least in LEAST_IN_FLIGHT.items():
        if re.match(pattern, kernel.name) and (found := most_in_flight(kernel)) < least:
            yield f"has at most {found} wide loads in flight, not {least}"
    loads = [each.operands for each in kernel.instructions if WIDE_LOAD.match(each.opcode)]
    if kernel.name.startswith(STREAMING) and not any(map(NON_TEMPORAL.search, loads)):
        yield "has no non-temporal load"
    if kernel.name.startswith(REDUCING) and "v_mov_b32_dpp" not in kernel.opcodes:
        yield "adds across lanes without DPP"
