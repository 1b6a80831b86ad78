"""Prints results, and reads and writes the reference."""

import collections
import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from . import ModelError
from .call import REST, Part, ideal_time, total_time
from .cases import Case
from .chips import Chip
from .launch import Launch

MOST_RATIO = 2.0  # in a mean, so that one of AMD's bad choices cannot hide our slow cases


@dataclass(frozen=True)
class Result:
    chip: Chip
    case: Case
    time: float | None  # microseconds; None if the model failed
    amd: tuple[float, str] | None  # AMD's time and tile

    @property
    def share(self) -> float | None:
        return self.time and self.case.products / self.chip.peak(self.case.type) / self.time

    @property
    def of_ideal(self) -> float | None:
        return self.time and ideal_time(self.chip, self.case) / self.time

    @property
    def ratio(self) -> float | None:
        return self.amd[0] / self.time if self.amd and self.time else None


def read_reference(path: Path) -> dict[tuple[str, str], tuple[float, str]]:
    rows = [line.split("\t") for line in path.read_text().splitlines() if line and not line.startswith("#")]
    try:
        return {(chip, case): (float(time), tile) for chip, case, time, tile in rows}
    except ValueError:
        raise ModelError(f"{path} is not a table of chip, case, time and tile") from None


def reference_row(chip: Chip, case: Case, parts: list[Part]) -> str:
    tiles = [match[1] for part in parts if (match := re.search(r"_MT(\d+x\d+x\d+)", part.name))]
    others = len(parts) - 1 - (parts[-1].name == REST)
    tile = (tiles[0] if tiles else "untiled") + f"+{others}" * (others > 0)
    return f"{chip.name}\t{case.name}\t{total_time(parts):.2f}\t{tile}"


def plan_row(case: Case, solution: int, time: float) -> str:
    problem = (case.type, case.ta, case.tb, case.m, case.n, case.k, case.batch, f"{case.beta:g}")
    return "\t".join(str(field) for field in (*problem, solution, f"{time:.2f}"))


def planner_summary(chip: Chip, times: list[list[float | None]]) -> str:
    """`times` has each case's plans in their listed order, with None for those that failed."""
    losses = [first / min(time for time in (first, *others) if time) for first, *others in times if first]
    loss = figure(mean(losses), 1, 3)
    return f"# {chip.name}: the first plan's time over the best is {loss}, as the geometric mean of {len(losses)} cases"


def figure(value: float | None, width: int, digits: int = 2) -> str:
    return "-".rjust(width) if value is None else f"{value:{width}.{digits}f}"


def heading(chip: Chip) -> str:
    return f"\n{f'{chip.name} ({chip.product})':45}        us  of peak  of ideal    AMD us  ratio  AMD's tile"


def row(result: Result) -> str:
    time, tile = result.amd or (None, "")
    figures = figure(result.time, 10, 1) + figure(result.share, 9, 3) + figure(result.of_ideal, 10)
    figures += figure(time, 10, 1) + figure(result.ratio, 7)
    return f"{result.case.group:9} {result.case.name:35}{figures}  {tile}".rstrip()


def mean(values: list[float]) -> float | None:
    return statistics.geometric_mean(values) if values else None


def grouped(results: list[Result]) -> dict[tuple[str, str], list[Result]]:
    """By chip and group."""
    groups = collections.defaultdict(list)
    for result in results:
        groups[result.chip.name, result.case.group].append(result)
    return groups


def summary(results: list[Result]) -> list[str]:
    lines = [f"\nGeometric means. A ratio counts as at most {MOST_RATIO:g} in its mean.",
             "chip     group      cases  of peak  of ideal  worst  with AMD  ratio  worst"]
    for (chip, group), members in grouped(results).items():
        line = f"{chip:9}{group:10}{len(members):6}"
        if failures := sum(result.time is None for result in members):
            lines.append(f"{line}  FAILED in {failures}")
            continue
        shares, ratios = [r.share for r in members if r.share], [r.ratio for r in members if r.ratio]
        ideals = [r.of_ideal for r in members if r.of_ideal]
        line += figure(mean(shares), 9, 3) + figure(mean(ideals), 10) + figure(min(ideals), 7) + f"{len(ratios):10}"
        line += figure(mean([min(ratio, MOST_RATIO) for ratio in ratios]), 7) + figure(min(ratios, default=None), 7)
        lines.append(line)
    return lines


def explain_launch(chip: Chip, launch: Launch) -> list[str]:
    kernel, blocks = launch.kernel, math.prod(launch.event["grid"])
    waves = math.ceil(math.prod(launch.event["block"]) / kernel.lanes)
    main = max(launch.kinds, key=lambda trace: trace.work * launch.kinds[trace])
    wave = collections.defaultdict(float, main.loop)
    block = collections.defaultdict(float, {key: value * waves for key, value in main.loop.items()})
    names = "matrix fma valu salu lds memory smem branch wait barrier nop setprio fence spills".split()
    mix = ", ".join(f"{wave[name]:.0f} {name}" for name in names if wave[name])
    kinds = ", ".join(f"{count:.0f} of {trace.work / main.work:.2f}" for trace, count in launch.kinds.items())
    lead = f"{wave['lead']:.0f} clocks of multiplies" if wave["lead"] >= 0 else "no wait in the loop"
    return [
        f"{blocks} blocks of {waves} waves, {kernel.registers} registers, "
        f"{(kernel.lds_bytes + launch.event['lds']) / 1024:.0f} KiB of LDS; the busiest "
        f"{'pair' if kernel.units > 1 else 'unit'} runs {launch.busiest_blocks}, {launch.resident} at a time",
        f"blocks by their work: {kinds}",
        f"loop of {wave['passes']:.0f} passes; a wave's pass: {mix}",
        f"a block's pass, in clocks: multiplies {block['multiply_clocks'] / chip.simds / kernel.units:.0f}, "
        f"LDS {block['lds_clocks'] / kernel.units:.0f} (conflicts {block['lds_conflicts'] / kernel.units:.0f}), "
        f"cache {block['memory_clocks'] / kernel.units:.0f}; prefetch distance: {lead}",
        f"in KiB: LDS read {block['lds_read'] / 1024:.1f}, written {block['lds_written'] / 1024:.1f}; "
        f"loaded {block['memory_read'] / 1024:.1f}, to and from L2 {block['l2_bytes'] / 1024:.1f}",
        f"chip: {launch.total('bytes_read') / 1e6:.1f} MB loaded, {launch.miss_share:.0%} missing L2; "
        f"{launch.total('bytes_written') / 1e6:.1f} MB stored ({launch.total('workspace_written') / 1e6:.1f} to "
        f"workspace); {launch.total('fences'):.0f} L2 fences, {launch.total('spins'):.0f} spin waits; "
        f"{launch.total('products'):.3g} multiply-adds",
    ]


def explain(chip: Chip, parts: list[Part]) -> list[str]:
    lines = []
    for part in parts:
        lines.append(f"    {part.name[:116]}")
        lines.append(f"      {part.time:.1f} us = {part.fixed:.1f} + the larger of compute {part.compute:.1f} and "
                     f"memory {part.memory:.1f} + fences {part.fences:.1f}")
        lines += [f"      {line}" for line in (explain_launch(chip, part.details) if part.details else [])]
    return lines
