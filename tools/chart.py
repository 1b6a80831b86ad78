#!/usr/bin/env python3
"""Draws the charts of docs/performance.md from the output of rocblas-bench --peer cublas --cases."""
import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import matplotlib.pyplot as plt

CASE = re.compile(r"^(\S+) +(.*?) +([\d.]+) +([\d.]+) +([\d.]+)x +[\d.]+ +\d+%$", re.MULTILINE)
CAP = 10  # on each speed-up in a mean, as in the bench
OURS, THEIRS = "#1f6fb2", "#888888"


class Case(NamedTuple):
    label: str
    us: float
    peer_us: float
    speed_up: float


Groups = dict[str, list[Case]]


def draw_groups(groups: Groups, title: str) -> None:
    _, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    for row, cases in enumerate(groups.values()):
        speed_ups = [min(case.speed_up, CAP) for case in cases]
        mean = geometric_mean(speed_ups)
        axes.barh(row, mean - 1, left=1, color=OURS, alpha=0.45)
        axes.plot(speed_ups, [row] * len(cases), "|", color="black")
        axes.text(1.01 * CAP + 1, row, f"{mean:.2f}x", va="center")
    ticks = [0.5, 1, 2, 4, CAP]
    axes.set(xscale="log", xlim=(0.5, 1.5 * CAP), title=title)
    axes.set_xlabel(f"Speed-up over cuBLAS. Bars: geometric means. Marks: cases, capped at {CAP}x.")
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set_yticks(range(len(groups)), list(groups))
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.axvline(1, color=THEIRS)


def draw_orders(groups: Groups, title: str) -> None:
    figure, (row,) = plt.subplots(1, len(groups), figsize=(10, 3.5), layout="constrained", squeeze=False)
    for axes, (name, cases) in zip(row, groups.items()):
        orders = [int(case.label.rpartition("=")[2]) for case in cases]
        for label, colour, times in (("rookBLAS", OURS, [case.us for case in cases]),
                                     ("cuBLAS", THEIRS, [case.peer_us for case in cases])):
            axes.plot(orders, [2e-6 * n**3 / us for n, us in zip(orders, times)], ".-", color=colour, label=label)
        axes.set(xscale="log", title=name, xlabel="m = n = k", ylabel="TFLOP/s")
        axes.set_xticks([128, 512, 2048, 8192], ["128", "512", "2048", "8192"])
        axes.minorticks_off()
        axes.legend()
    figure.suptitle(title)


def main() -> None:
    charts = {"groups": draw_groups, "orders": draw_orders}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", choices=charts, help="groups for cases.txt, orders for orders.txt")
    parser.add_argument("log", type=Path, help="the bench's output")
    parser.add_argument("picture", type=Path, help="such as groups.svg")
    arguments = parser.parse_args()
    log = arguments.log.read_text()
    groups: Groups = defaultdict(list)
    for group, label, *numbers in CASE.findall(log):
        groups[group].append(Case(label, *map(float, numbers)))
    device = re.search(r"Device \d+: (.*) \(", log)
    if not groups or device is None:
        parser.error(f"{arguments.log} is not the output of rocblas-bench --peer cublas --cases")
    if re.search("FAILED|DISAGREES", log):
        parser.error(f"{arguments.log} has a case that failed or disagreed, so its group has no mean")
    plt.rcParams["svg.fonttype"] = "none"
    charts[arguments.chart](groups, device[1])
    plt.savefig(arguments.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
