"""Reads lines of the form `group type routine key=value ...`, and draws random cases."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from . import ModelError

BYTES = {"h": 2, "b": 2, "s": 4, "d": 8, "i": 1, "c": 8, "z": 16}
DEFAULTS = {"ta": "N", "tb": "N", "m": "0", "n": "0", "k": "0", "batch": "1", "beta": "0"}
STRIDED_GEMMS = ("gemm", "gemm_ex", "gemm_sb", "gemm_sb_ex")  # all are made as one call
MOST_POINTERS = 8192  # the stand-in runtime keeps the first 64 KiB of a copy
LEAST_DRAWN, MOST_DRAWN = 16, 8192


@dataclass(frozen=True)
class Case:
    group: str
    type: str
    ta: str
    tb: str
    m: int
    n: int
    k: int
    batch: int
    beta: float
    routine: str = "gemm"  # or gemm_b, or syrk, where m is n

    @property
    def name(self) -> str:
        if self.routine == "syrk":
            words = [self.type, "syrk", self.ta, f"{self.n}x{self.k}"]
        else:
            words = [self.type, self.ta + self.tb, f"{self.m}x{self.n}x{self.k}"]
        if self.batch != 1:
            words.append(f"batch={self.batch}")
        if self.beta:
            words.append(f"beta={self.beta:g}")
        if self.routine == "gemm_b":
            words.append("arrays")
        return " ".join(words)

    @property
    def is_complex(self) -> bool:
        return self.type in ("c", "z")

    @property
    def is_real_gemm(self) -> bool:
        return self.routine == "gemm" and not self.is_complex

    @property
    def results(self) -> int:
        """The elements that are computed in one C."""
        return self.n * (self.n + 1) // 2 if self.routine == "syrk" else self.m * self.n

    @property
    def result_bytes(self) -> int:
        """Of one element of C."""
        return 4 if self.type == "i" else BYTES[self.type]

    @property
    def products(self) -> int:
        return self.results * self.k * self.batch

    @property
    def real_products(self) -> int:
        return self.products * (4 if self.is_complex else 1)

    @property
    def compulsory_bytes(self) -> int:
        factors = self.n * self.k if self.routine == "syrk" else (self.m + self.n) * self.k
        crossings = 2 if self.beta else 1
        return (factors * BYTES[self.type] + self.results * self.result_bytes * crossings) * self.batch


def fault_of(case: Case, keys: set[str]) -> str | None:
    """Why a case that was given by these keys cannot be called."""
    is_syrk = case.routine == "syrk"
    if case.routine not in ("gemm", "gemm_b", "syrk"):
        return f"there is no routine {case.routine}"
    if case.type not in (("s", "d", "c", "z") if is_syrk else BYTES):
        return f"{case.routine} has no type {case.type}"
    known = DEFAULTS.keys() - {"m", "tb"} if is_syrk else DEFAULTS.keys()
    if unknown := keys - known:
        return f"{case.routine} has no argument {min(unknown)}"
    if not {case.ta, case.tb} <= {"N", "T"}:
        return "an operation is N or T"
    if min(case.m, case.n, case.k, case.batch) < 1:
        return "a size is missing or not positive"
    if case.routine == "gemm_b" and case.batch > MOST_POINTERS:
        return f"an array holds at most {MOST_POINTERS} pointers"
    return None


def parse(line: str) -> Case:
    try:
        group, letter, routine, *pairs = line.split()
        given = dict(pair.split("=") for pair in pairs)
        values = DEFAULTS | given
        m, n, k, batch = (int(values[key]) for key in ("m", "n", "k", "batch"))
        beta = float(values["beta"])
    except ValueError:
        raise ModelError(f"cannot read the case '{line}'") from None
    if routine in STRIDED_GEMMS:
        routine = "gemm"
    case = Case(group, letter, values["ta"], values["tb"], n if routine == "syrk" else m, n, k, batch, beta, routine)
    if fault := fault_of(case, set(given)):
        raise ModelError(f"in the case '{line}', {fault}")
    return case


def read(path: Path) -> list[Case]:
    lines = (line.partition("#")[0].strip() for line in path.read_text().splitlines())
    return [parse(line) for line in lines if line]


def log_uniform(generator: random.Random, least: int, most: int) -> int:
    return round(math.exp(generator.uniform(math.log(least), math.log(most))))


def draw(generator: random.Random) -> Case:
    m, n, k = (log_uniform(generator, LEAST_DRAWN, MOST_DRAWN) for _ in range(3))
    if generator.random() < 0.5:  # all three together, or hardly any case would be wholly aligned
        m, n, k = (max(1, round(size / 64)) * 64 for size in (m, n, k))
    batch = 1
    if generator.random() < 0.15:  # no batch has more work than the largest single product
        batch = min(log_uniform(generator, 2, 128), MOST_DRAWN**3 // (m * n * k))
    beta = 1.0 if generator.random() < 0.15 else 0.0
    return Case("sweep", generator.choice("hbsd"), generator.choice("NT"), generator.choice("NT"), m, n, k, batch, beta)


def sweep(count: int, seed: int) -> list[Case]:
    generator = random.Random(seed)
    return [draw(generator) for _ in range(count)]
