"""Estimates, with no GPU, how fast an amd build's GEMM calls run, beside AMD's library. A ratio above 1 is faster."""

import argparse
import sys
from pathlib import Path

from . import ModelError, baseline, call, cases, report
from .cases import Case
from .chips import CHIPS, Chip
from .record import record
from .runtime import Event

HOME = Path(__file__).resolve().parent.parent


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="estimate", description=__doc__)
    parser.add_argument("library", type=Path, help="librocblas.so of the amd back end")
    parser.add_argument("--chip", nargs="+", action="extend", choices=CHIPS, help="default: all")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--cases", type=Path, default=HOME / "cases.txt", metavar="FILE")
    source.add_argument("--sweep", type=positive, metavar="COUNT", help="draw this many random real gemm cases")
    parser.add_argument("--seed", type=int, default=0, help="of the sweep; default: 0")
    parser.add_argument("--reference", type=Path, default=HOME / "reference.tsv", metavar="FILE")
    parser.add_argument("--group", nargs="+", action="extend", help="default: all")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases whose printed name holds this")
    parser.add_argument("--why", action="store_true", help="print each launch's loop and traffic")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--plans", type=positive, metavar="N", help="model the first N solutions of each real gemm")
    mode.add_argument("--baseline", type=Path, metavar="FILE", help="fail if a group is over 2%% below its row here")
    mode.add_argument("--as-baseline", action="store_true", help="print rows of a baseline file")
    mode.add_argument("--as-reference", action="store_true", help="print rows of a reference file")
    given = parser.parse_args()
    if given.only and (given.baseline or given.as_baseline):
        parser.error("a baseline is of whole groups, so it excludes --only")
    return given


def chosen_cases(given: argparse.Namespace) -> list[Case]:
    listed = cases.sweep(given.sweep, given.seed) if given.sweep else cases.read(given.cases)
    if unknown := set(given.group or ()) - {case.group for case in listed}:
        raise ModelError(f"no case is in the group {min(unknown)}")
    chosen = [case for case in listed if given.only in case.name]
    if given.group:
        chosen = [case for case in chosen if case.group in given.group]
    if given.plans:
        chosen = [case for case in chosen if case.is_real_gemm]
    if not chosen:
        raise ModelError("no case matches")
    return chosen


def attempt(chip: Chip, case: Case, events: list[Event], why: bool) -> tuple[list[call.Part], list[str]]:
    """A call's parts, and the notes to print below its row. A failure has no parts."""
    try:
        parts = call.model(chip, case, events)
    except ModelError as error:
        return [], [f"#   FAILED, {chip.name} {case.name}: {error}"]
    return parts, report.explain(chip, parts) if why else []


def show(lines: list[str]) -> None:
    for line in lines:
        print(line, flush=True)


def model_plans(given: argparse.Namespace, chips: list[Chip], chosen: list[Case]) -> bool:
    summaries, succeeded = [], True
    for chip in chips:
        show([f"# {chip.name}: type ta tb m n k batch beta solution microseconds"])
        times: list[list[float | None]] = []
        for case, runs in zip(chosen, record(given.library, chip, chosen, given.plans)):
            times.append([])
            for solution, events in runs:
                parts, notes = attempt(chip, case, events, given.why)
                if parts:
                    times[-1].append(call.total_time(parts))
                    show([report.plan_row(case, solution, call.total_time(parts)), *(f"#{note}" for note in notes)])
                else:
                    times[-1].append(None)
                    show([f"{note} (solution {solution})" for note in notes])
                    succeeded = False
        summaries.append(report.planner_summary(chip, times))
    show(summaries)
    return succeeded


def model_cases(given: argparse.Namespace, chips: list[Chip], chosen: list[Case]) -> list[report.Result]:
    is_table = not (given.as_reference or given.as_baseline)
    reference = report.read_reference(given.reference) if is_table else {}
    results = []
    for chip in chips:
        if is_table:
            show([report.heading(chip)])
        for case, [(_, events)] in zip(chosen, record(given.library, chip, chosen)):
            parts, notes = attempt(chip, case, events, given.why)
            time = call.total_time(parts) if parts else None
            results.append(report.Result(chip, case, time, reference.get((chip.name, case.name))))
            if is_table:
                show([report.row(results[-1])])
            elif given.as_reference and parts:
                show([report.reference_row(chip, case, parts)])
            show(notes)
    if is_table:
        show(report.summary(results))
    elif given.as_baseline:
        show(baseline.rows(baseline.shares_of(results)))
    return results


def read_baseline(path: Path, chips: list[Chip], chosen: list[Case]) -> baseline.Shares:
    """Says which groups go unchecked, so that a misspelt row does not pass in silence."""
    recorded = baseline.read(path)
    wanted = {(chip.name, case.group) for chip in chips for case in chosen}
    if wanted.isdisjoint(recorded):
        raise ModelError(f"{path} has a row for none of these chips and groups")
    for chip, group in sorted(wanted - recorded.keys()):
        print(f"estimate: {path} has no row for {chip} {group}", file=sys.stderr)
    return recorded


def estimate(given: argparse.Namespace) -> bool:
    chips, chosen = [CHIPS[name] for name in given.chip or CHIPS], chosen_cases(given)
    if given.plans:
        return model_plans(given, chips, chosen)
    recorded = read_baseline(given.baseline, chips, chosen) if given.baseline else {}
    results = model_cases(given, chips, chosen)
    falls = baseline.falls(baseline.shares_of(results), recorded)
    for fall in falls:
        print(f"estimate: {fall}", file=sys.stderr)
    return not falls and all(result.time for result in results)


def main() -> None:
    try:
        sys.exit(0 if estimate(parse_arguments()) else 1)
    except (ModelError, OSError) as error:
        sys.exit(f"estimate: {error}")
