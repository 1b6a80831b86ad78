"""Chooses the cases to run, and counts them."""

import fnmatch
import random
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .cases import LEVELS, Case, family_of, level_of, read


def matches(value: object, patterns: str) -> bool:
    return any(fnmatch.fnmatchcase(str(value), pattern) for pattern in patterns.split(","))


def in_family(family: str, patterns: str) -> bool:
    return matches(family, patterns) or matches(level_of(family), patterns)


class Exclusions:
    """The rules of exclusions.txt."""

    def __init__(self, abi: str) -> None:
        lines = Path(__file__).with_name("exclusions.txt").read_text(encoding="utf-8").splitlines()
        pairs = [line.split("|", 1) for line in lines if line.strip() and not line.startswith("#")]
        self.rules = [
            ([term.split("=") for term in terms.split() if not term.startswith("abi=")], reason.strip())
            for terms, reason in pairs
            if "abi=" not in terms or f"abi={abi}" in terms.split()
        ]
        self.fields = sorted({name for terms, _ in self.rules for name, _ in terms})
        self.known: dict[tuple[object, ...], str | None] = {}

    def reason(self, case: Case) -> str | None:
        key = tuple(getattr(case, name) for name in self.fields)
        if key not in self.known:
            met = (why for terms, why in self.rules if all(matches(getattr(case, name), p) for name, p in terms))
            self.known[key] = next(met, None)
        return self.known[key]


@dataclass
class Selection:
    chosen: defaultdict[str, list[Case]] = field(default_factory=lambda: defaultdict(list))  # by family
    excluded: Counter[str] = field(default_factory=Counter)  # by family
    reasons: Counter[str] = field(default_factory=Counter)
    left_out: int = 0  # by --max-work or --sample


def files_of_cases(options: Namespace) -> list[Path]:
    paths = sorted((options.cache / "cases").glob("*.xz"))
    names = [path.name.split(".") for path in paths]
    categories = options.category or ("*" if options.case else "quick")
    unknown = [p for p in options.family.split(",") if not any(in_family(family, p) for family, *_ in names)]
    unknown += [p for p in categories.split(",") if not any(matches(category, p) for _, category, _ in names)]
    if unknown:
        sys.exit(f"No such family or category: {', '.join(unknown)}. --list --category '*' shows them.")
    return [
        path
        for path, (family, category, _) in zip(paths, names)
        if in_family(family, options.family) and matches(category, categories)
    ]


def select(options: Namespace) -> Selection:
    abi = (options.libdir / "librocblas.so").resolve().name.removeprefix("librocblas.so.")[:1]
    selection, exclusions = Selection(), Exclusions(abi)
    by_function: defaultdict[str, list[Case]] = defaultdict(list)
    for path in files_of_cases(options):
        for case in read(path):
            if not matches(case.function, options.function) or options.case and case.number not in options.case:
                continue
            if reason := exclusions.reason(case):
                selection.excluded[case.family] += 1
                selection.reasons[reason] += 1
            elif options.max_work is not None and case.work() > options.max_work:
                selection.left_out += 1
            else:
                by_function[case.function].append(case)
    for function, cases in by_function.items():
        if options.sample and len(cases) > options.sample:
            selection.left_out += len(cases) - options.sample
            kept = random.Random(f"{options.seed} {function}").sample(range(len(cases)), options.sample)
            cases = [cases[index] for index in sorted(kept)]
        selection.chosen[family_of(function)] += cases
    return selection


def print_counts(selection: Selection) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for family, cases in selection.chosen.items():
        for category, count in Counter(case.category for case in cases).items():
            for name in (family, f"all {level_of(family)}", "total"):
                counts[name, category] += count
    categories = sorted({category for _, category in counts})
    print(f"{'':26}" + "".join(f"{category:>13}" for category in categories))
    for name in [*sorted(selection.chosen), *(f"all {level}" for level in LEVELS), "total"]:
        print(f"{name:26}" + "".join(f"{counts[name, category]:>13}" for category in categories))
    for reason, count in selection.reasons.most_common():
        print(f"{count} excluded: {reason}")
    print(f"{selection.left_out} left out by --max-work or --sample")
