"""Adds up a call's launches, fills and waits."""

from dataclasses import dataclass

from . import ModelError, launch
from .cases import Case
from .chips import FENCE_CLOCKS, HOST_WAIT_US, LAUNCH_US, Chip
from .runtime import Event

REST = "the rest of the time that the matrices take to cross the memory bus"
LEAST_PRODUCTS = 0.8  # a share. Less means that a default for a flag or counter made the kernels skip their work.


@dataclass(frozen=True)
class Part:
    """Times are in microseconds."""

    name: str
    fixed: float
    compute: float = 0
    memory: float = 0
    fences: float = 0
    details: launch.Launch | None = None

    @property
    def time(self) -> float:
        return self.fixed + max(self.compute, self.memory + self.fences)


class Traffic:
    """The matrices start in memory. Further misses of the L2 cache come from the last cache, if there is one."""

    def __init__(self, chip: Chip, case: Case) -> None:
        self.chip, self.cold, self.workspace = chip, float(case.compulsory_bytes), 0.0

    def time(self, misses: float, workspace_written: float = 0) -> float:
        chip = self.chip
        self.cold += 2 * max(0, workspace_written - chip.last_cache_bytes)
        cold = min(misses, self.cold)
        self.cold -= cold
        return max(cold / chip.memory_rate, misses / chip.last_cache_rate) / 1000


def ideal_time(chip: Chip, case: Case) -> float:
    """One launch, at the peak of the multipliers or of the memory."""
    return LAUNCH_US + max(case.products / chip.peak(case.type), case.compulsory_bytes / chip.memory_rate / 1000)


def total_time(parts: list[Part]) -> float:
    return sum(part.time for part in parts)


def launch_part(chip: Chip, details: launch.Launch, traffic: Traffic) -> Part:
    misses = details.total("bytes_read") * details.miss_share + details.total("bytes_written")
    memory = traffic.time(misses, details.total("workspace_written")) + chip.latency / chip.megahertz
    fences = details.total("fences") / chip.chiplets * FENCE_CLOCKS / chip.megahertz
    return Part(details.event["name"], LAUNCH_US, details.clocks / chip.megahertz, memory, fences, details)


def model(chip: Chip, case: Case, events: list[Event]) -> list[Part]:
    parts, traffic, memory = [], Traffic(chip, case), dict[int, bytes]()
    for event in events:
        if event["kind"] == "error":
            raise ModelError(event["message"])
        if "address" in event:
            memory[event["address"]] = bytes.fromhex(event["data"])
        if event["kind"] == "wait":
            parts.append(Part("a wait of the host", HOST_WAIT_US))
        elif event["kind"] == "write":
            parts.append(Part("a fill or copy", LAUNCH_US, memory=event["bytes"] / chip.memory_rate / 1000))
        elif event["kind"] == "launch":
            try:
                parts.append(launch_part(chip, launch.model(chip, event, memory, case.compulsory_bytes), traffic))
            except ModelError as error:
                raise ModelError(f"{error}, in {event['name'][:200]}") from None
    share = sum(part.details.total("products") for part in parts if part.details) / case.real_products
    if share < LEAST_PRODUCTS:
        raise ModelError(f"the kernels do only {share:.0%} of the multiplications: see docs/estimate.md")
    floor = case.compulsory_bytes / chip.memory_rate / 1000
    if (short := LAUNCH_US + floor - total_time(parts)) > 0:
        parts.append(Part(REST, short))
    return parts
