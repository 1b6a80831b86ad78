"""Holds a kernel's machine code to the argument of docs/memory-order.md, along every path through it."""

import re
from collections.abc import Iterator
from enum import Flag, auto

from code_objects import Instruction, Kernel

STORE = re.compile(r"(global|flat|buffer)_store")
SIGNAL = re.compile(r"(global|flat)_atomic_(add|inc|umax|max|swap)")
LDS_WRITE = re.compile(r"ds_(write|store|or|add)")
BARRIER = ("s_barrier", "s_barrier_signal")
CACHE_FLUSH = re.compile(r"buffer_(wbl2|inv|wbinv|gl1_inv)|global_(wb|inv)")


class State(Flag):
    """What may be so when a wave comes to an instruction."""

    CLEAN = 0
    STORING = auto()  # this wave has a store in flight
    OTHERS_STORING = auto()  # so had a wave at the last barrier, which this one cannot wait for
    WRITING_LDS = auto()


def awaits_stores(instruction: Instruction, target: str) -> bool:
    opcode, operands, _ = instruction
    if target.startswith("gfx12"):
        shift = 8 if "ds" in opcode else 0
        return opcode in ("s_wait_storecnt", "s_wait_storecnt_dscnt") and int(operands, 0) >> shift == 0
    if target.startswith("gfx1"):
        return (opcode, operands) == ("s_waitcnt_vscnt", "null, 0x0")
    return opcode == "s_waitcnt" and "vmcnt(0)" in operands


def awaits_lds(instruction: Instruction) -> bool:
    opcode, operands, _ = instruction
    if opcode.startswith("s_wait_") and opcode.endswith("dscnt"):
        return int(operands, 0) & 0xFF == 0
    return opcode == "s_waitcnt" and "lgkmcnt(0)" in operands


def after(state: State, instruction: Instruction, target: str) -> State:
    opcode = instruction.opcode
    if STORE.match(opcode):
        return state | State.STORING
    if LDS_WRITE.match(opcode):
        return state | State.WRITING_LDS
    if opcode in BARRIER:
        return state | State.OTHERS_STORING if State.STORING in state else state & ~State.OTHERS_STORING
    if opcode.startswith("s_wait"):
        if awaits_stores(instruction, target):
            state &= ~State.STORING
        if awaits_lds(instruction):
            state &= ~State.WRITING_LDS
    return state


def signed(number: int, bits: int) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def jump_address(code: list[Instruction], index: int) -> int | None:
    opcode, operands, address = code[index]
    if opcode.startswith(("s_branch", "s_cbranch")):
        return address + 4 + 4 * signed(int(operands.split()[0]), 16)
    if opcode == "s_setpc_b64":  # a far jump adds a constant to the address after its s_getpc
        start = next(i for i in range(index, -1, -1) if code[i].opcode == "s_getpc_b64")
        distance = next(each for each in code[start:index] if re.match(r"s_add(_co)?_u32", each.opcode))
        return code[start].address + 4 + signed(int(distance.operands.split(", ")[-1], 0), 32)
    return None


def states_of(code: list[Instruction], target: str) -> dict[int, State]:
    """For each instruction that can be reached, the union over all paths to it."""
    index_at = {instruction.address: index for index, instruction in enumerate(code)}
    states: dict[int, State] = {}
    pending = [(0, State.CLEAN)]
    while pending:
        index, state = pending.pop()
        while index < len(code) and not (index in states and state in states[index]):
            states[index] = state = state | states.get(index, state)
            state = after(state, code[index], target)
            if (address := jump_address(code, index)) is not None:
                pending.append((index_at[address], state))
            if code[index].opcode in ("s_branch", "s_setpc_b64", "s_endpgm"):
                break
            index += 1
    return states


def has_system_scope(instruction: Instruction) -> bool:
    return "SCOPE_SYS" in instruction.operands or "sc1" in instruction.operands


def signals_of(kernel: Kernel) -> int:
    return sum(bool(SIGNAL.match(each.opcode)) for each in kernel.instructions)


def faults_of(kernel: Kernel, target: str) -> set[str]:
    return set(each_fault(kernel, target))


def each_fault(kernel: Kernel, target: str) -> Iterator[str]:
    for opcode in filter(CACHE_FLUSH.match, kernel.opcodes):
        yield f"writes back or invalidates a cache, with {opcode}"
    for index, state in states_of(kernel.instructions, target).items():
        instruction = kernel.instructions[index]
        if SIGNAL.match(instruction.opcode):
            if State.STORING in state:
                yield "signals before it has waited for its stores"
            elif State.OTHERS_STORING in state:
                yield "signals after a barrier at which another wave may not have waited for its stores"
            if has_system_scope(instruction):
                yield "signals at system scope"
        elif instruction.opcode in BARRIER and State.WRITING_LDS in state:
            yield "comes to a barrier before it has waited for its writes to LDS"
