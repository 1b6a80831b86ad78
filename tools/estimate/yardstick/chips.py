"""The chips' constants. reference.tsv was computed with them: changing one makes every ratio meaningless."""

from dataclasses import dataclass

KIB, MIB = 1 << 10, 1 << 20

LAUNCH_US = 3.0  # each kernel, fill or copy
HOST_WAIT_US = 10.0  # each wait of the host for the device
FENCE_CLOCKS = 32  # a write-back or invalidation holds its chiplet's L2 this long: a guess


@dataclass(frozen=True)
class Chip:
    name: str
    product: str
    compute_units: int
    chiplets: int
    megahertz: int
    rates: tuple[int, int, int, int]  # multiply-adds a clock of one SIMD: f64, f32, 16-bit, 8-bit
    lds_bytes: int  # of a compute unit
    lds_read_banks: int
    l1_bytes: int
    line: int
    l2_rate: int  # bytes a clock for one compute unit, when all pull at once
    latency: int  # clocks of a load that misses the first-level cache, on a busy chip
    l2_bytes: int  # of a chiplet
    last_cache_bytes: int
    last_cache_rate: float  # GB/s that can be reached
    memory_rate: float  # the same

    @property
    def is_rdna(self) -> bool:
        return not self.name.startswith("gfx9")

    @property
    def simds(self) -> int:
        return 2 if self.is_rdna else 4

    @property
    def multiprocessors(self) -> int:
        """As HIP counts them."""
        return self.compute_units // 2 if self.is_rdna else self.compute_units

    def peak(self, type_letter: str) -> float:
        """Multiply-adds a microsecond. A complex one takes four real ones."""
        f64, f32, half, byte = self.rates
        rate = {"d": f64, "s": f32, "h": half, "b": half, "i": byte, "z": f64 / 4, "c": f32 / 4}[type_letter]
        return rate * self.simds * self.compute_units * self.megahertz


CHIPS = {
    chip.name: chip
    for chip in (
        Chip("gfx90a", "MI250X, one die", 110, 1, 1700, (32, 32, 128, 128),
             64 * KIB, 32, 16 * KIB, 64, 37, 800, 8 * MIB, 0, 1350, 1350),
        Chip("gfx942", "MI300X", 304, 8, 2100, (32, 32, 256, 512),
             64 * KIB, 32, 32 * KIB, 128, 54, 800, 4 * MIB, 256 * MIB, 10000, 4200),
        Chip("gfx950", "MI355X", 256, 8, 2400, (16, 32, 512, 1024),
             160 * KIB, 64, 32 * KIB, 128, 64, 800, 4 * MIB, 256 * MIB, 11000, 6400),
        Chip("gfx1100", "RX 7900 XTX", 96, 1, 2500, (1, 64, 128, 128),
             64 * KIB, 32, 32 * KIB, 128, 32, 600, 6 * MIB, 96 * MIB, 2300, 880),
        Chip("gfx1201", "RX 9070 XT", 64, 1, 2970, (1, 64, 256, 512),
             64 * KIB, 32, 32 * KIB, 128, 32, 600, 8 * MIB, 64 * MIB, 1900, 590),
    )
}
