"""Records each group's share of the ideal, so that CI notices when it falls."""

import math
import statistics
from pathlib import Path

from . import ModelError
from .report import Result, grouped

TOLERANCE = 0.02

Shares = dict[tuple[str, str], float]  # by chip and group


def shares_of(results: list[Result]) -> Shares:
    """Leaves out a group in which a case failed: the mean of the rest is not comparable."""
    shares = {}
    for key, members in grouped(results).items():
        ideals = [result.of_ideal for result in members if result.of_ideal]
        if len(ideals) == len(members):
            shares[key] = statistics.geometric_mean(ideals)
    return shares


def rows(shares: Shares) -> list[str]:
    return [f"{chip}\t{group}\t{share:.4g}" for (chip, group), share in shares.items()]


def read(path: Path) -> Shares:
    table = [line.split("\t") for line in path.read_text().splitlines() if line and not line.startswith("#")]
    try:
        shares = {(chip, group): float(share) for chip, group, share in table}
    except ValueError:
        raise ModelError(f"{path} is not a table of chip, group and share") from None
    if not all(0 < share < math.inf for share in shares.values()):
        raise ModelError(f"{path} has a share that is not a positive number")
    return shares


def falls(shares: Shares, recorded: Shares) -> list[str]:
    """A message for each group that has fallen too far."""
    return [
        f"{chip} {group} has fallen to {share:.4g} of the ideal, from {recorded[chip, group]:.4g}"
        for (chip, group), share in shares.items()
        if share < (1 - TOLERANCE) * recorded.get((chip, group), 0)
    ]
