"""The Python half of the stand-in HIP runtime: describes the chip, and notes what a library asks of it."""

import ctypes
import struct
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from . import code_objects
from .cache import compiled
from .chips import Chip

Event = dict[str, Any]
Dim3 = POINTER(c_uint * 3)
Pointers = POINTER(c_void_p)
SIGNATURES = {
    "attribute": CFUNCTYPE(c_int, c_int),
    "keep": CFUNCTYPE(None, c_void_p, c_void_p),
    "occupancy": CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, c_int, c_size_t),
    "launch": CFUNCTYPE(None, c_void_p, c_char_p, c_char_p, Dim3, Dim3, c_size_t, Pointers, c_void_p, c_size_t),
    "write": CFUNCTYPE(None, c_size_t, c_void_p, c_int, c_size_t),
    "wait": CFUNCTYPE(None),
}


class Hooks(ctypes.Structure):
    _fields_ = [("properties", c_char_p), *SIGNATURES.items()]


def facts(chip: Chip) -> list[tuple[tuple[int, ...], tuple[int, ...], int]]:
    """Offsets in hipDeviceProp_t, numbers of hipDeviceAttribute_t, and their value."""
    lds = 64 << 10 if chip.is_rdna else chip.lds_bytes
    return [
        ((292,), (), 16),  # the high word of the memory's size
        ((296, 696), (74, 75), lds),
        ((640, 1416), (76, 10002), lds),
        ((304, 648), (), 65536),  # registers
        ((308,), (87,), 32 if chip.is_rdna else 64),
        ((320, 324, 328, 332), (56,), 1024),  # threads of a block
        ((336,), (29,), 2**31 - 1),  # blocks of a grid
        ((340, 344), (30, 31), 65536),
        ((348,), (5,), chip.megahertz * 1000),
        ((360,), (23,), int(chip.name[3:-2])),
        ((364,), (61,), int(chip.name[-2])),
        ((388,), (63,), chip.multiprocessors),
        ((), (10015,), chip.compute_units),
        ((), (10018,), chip.chiplets),
        ((616,), (19,), chip.l2_bytes),
        ((624,), (57,), 2048),  # threads of a multiprocessor
        ((688, 744), (10, 88), 1),  # cooperative launches, memory pools
        ((), (13, 16), 0),  # not an APU
    ]


class Runtime:
    """Must exist before the library is loaded. `events` then grows with each launch, write and wait."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.events: list[Event] = []
        self.objects: dict[int | bytes, code_objects.CodeObject] = {}
        properties = bytearray(1472)
        for offsets, _, value in facts(chip):
            for offset in offsets:
                struct.pack_into("<I", properties, offset, value)
        for offset, text in ((0, chip.product), (1160, chip.name + ":sramecc+:xnack-" * (not chip.is_rdna))):
            properties[offset : offset + len(text)] = text.encode()
        self.hooks = Hooks(bytes(properties), *(kind(self.guard(getattr(self, n))) for n, kind in SIGNATURES.items()))
        path = compiled("runtime.cpp", "-shared", "-fPIC", "-Wl,-soname,libamdhip64.so.7")
        ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL).stand_in_connect(ctypes.byref(self.hooks))

    def guard(self, hook: Callable[..., int | None]) -> Callable[..., int]:
        """An exception cannot cross the library, so it becomes an event."""

        def guarded(*arguments: Any) -> int:
            try:
                return hook(*arguments) or 0
            except Exception as error:
                self.events.append({"kind": "error", "message": str(error) or repr(error)})
                return 0

        return guarded

    def code(self, image: int | None, path: bytes) -> code_objects.CodeObject:
        if (key := image or path) not in self.objects:
            data = code_objects.image_at(image) if image else Path(path.decode()).read_bytes()
            self.objects[key] = code_objects.load(code_objects.extract(data, self.chip), self.chip)
        return self.objects[key]

    def attribute(self, which: int) -> int:
        for _, numbers, value in facts(self.chip):
            if which in numbers:
                return value
        print(f"estimate: the stand-in runtime does not know device attribute {which}", file=sys.stderr)
        return -1

    def keep(self, image: int, result: int) -> None:
        ctypes.memset(result, 0, 1)  # in case the next line fails
        path = bytes(code_objects.extract(code_objects.image_at(image), self.chip)) + b"\0"
        ctypes.memmove(result, path, len(path))

    def occupancy(self, image: int | None, path: bytes, name: bytes, threads: int, lds: int) -> int:
        code = self.code(image, path)
        if name.decode() not in code.descriptors:
            return 0
        kernel = code.kernel(name.decode())
        return kernel.resident_blocks(self.chip, threads, lds) * (2 // kernel.units if self.chip.is_rdna else 1)

    def launch(self, image: int | None, path: bytes, name: bytes, grid: Any, block: Any, lds: int, pointers: Any,
               packed: int | None, packed_bytes: int) -> None:
        code = self.code(image, path)
        event: Event = {"kind": "launch", "code": str(code.path), "name": name.decode(), "lds": lds,
                        "grid": list(grid.contents), "block": list(block.contents)}
        data = ctypes.string_at(packed, packed_bytes) if packed else b""
        if not packed or code.kernel(event["name"]).argument_bytes >= packed_bytes + 64:  # there are hidden arguments
            data = pack(code.signatures[event["name"]], event, pointers, data)
        self.events.append(event | {"arguments": data.hex()})

    def write(self, address: int, source: int | None, value: int, size: int) -> None:
        kept = min(size, 1 << 16)
        if source:
            data = ctypes.string_at(source, kept)
        else:  # zeros need no record, since unwritten memory reads as zero
            data = bytes([value & 255]) * kept if value else b""
        self.events.append({"kind": "write", "address": address, "bytes": size, "data": data.hex()})

    def wait(self) -> None:
        self.events.append({"kind": "wait"})


def pack(signature: code_objects.Signature, launch: Event, pointers: Any, packed: bytes = b"") -> bytes:
    """The bytes that a kernel gets: its own arguments, and those that the runtime adds."""
    hidden = {"hidden_grid_dims": 3, "hidden_dynamic_lds_size": launch["lds"]}
    for axis, blocks, threads in zip("xyz", launch["grid"], launch["block"]):
        hidden |= {f"hidden_block_count_{axis}": blocks, f"hidden_group_size_{axis}": threads}
    data = bytearray(packed.ljust(signature.size, b"\0"))
    for index, (at, size, kind) in enumerate(signature.arguments):
        if kind.startswith("hidden"):
            data[at : at + size] = hidden.get(kind, 0).to_bytes(size, "little")
        elif pointers:
            data[at : at + size] = ctypes.string_at(pointers[index], size)
    return bytes(data)
