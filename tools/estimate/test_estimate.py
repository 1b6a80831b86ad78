#!/usr/bin/env python3
"""Tests the parts of the estimate that need no library."""

import tempfile
import unittest
from pathlib import Path

from yardstick import ModelError, baseline, cases, report
from yardstick.call import ideal_time
from yardstick.chips import CHIPS

HOME = Path(__file__).resolve().parent
CHIP = CHIPS["gfx942"]


class Cases(unittest.TestCase):
    def test_each_reference_row_names_a_case(self) -> None:
        names = {case.name for case in cases.read(HOME / "cases.txt")}
        referenced = {name for _, name in report.read_reference(HOME / "reference.tsv")}
        self.assertTrue(referenced)
        self.assertLessEqual(referenced, names)

    def test_a_complex_product_is_four_real_ones(self) -> None:
        case = cases.parse("g z gemm m=2 n=3 k=5")
        self.assertEqual((case.products, case.real_products), (30, 120))
        self.assertEqual(case.compulsory_bytes, 16 * (10 + 15 + 6))
        self.assertEqual(4 * CHIP.peak("z"), CHIP.peak("d"))

    def test_syrk_has_one_factor_and_one_triangle(self) -> None:
        case = cases.parse("g s syrk ta=T n=4 k=5 beta=1")
        self.assertEqual(case.products, 10 * 5)
        self.assertEqual(case.compulsory_bytes, 4 * (20 + 2 * 10))

    def test_arrays_do_not_take_the_strided_reference(self) -> None:
        arrays, strided = (cases.parse(f"g h {routine} m=2 n=3 k=5 batch=7") for routine in ("gemm_b", "gemm_sb"))
        self.assertNotEqual(arrays.name, strided.name)

    def test_bad_cases_are_refused(self) -> None:
        for line in (
            "g s",
            "g s gemm m=1 n=1",
            "g s gemm m=1 n=1 k=x",
            "g s gemm m=1 n=1 k=1 ta=C",
            "g s trsm m=1 n=1 k=1",
            "g h syrk n=1 k=1",
            "g s syrk m=1 n=1 k=1",
            "g s gemm_b m=1 n=1 k=1 batch=8193",
        ):
            with self.subTest(line), self.assertRaises(ModelError):
                cases.parse(line)

    def test_a_sweep_follows_its_seed(self) -> None:
        self.assertEqual(cases.sweep(20, 1), cases.sweep(20, 1))
        self.assertNotEqual(cases.sweep(20, 1), cases.sweep(20, 2))

    def test_a_sweep_covers_its_range(self) -> None:
        drawn = cases.sweep(1000, 0)
        self.assertEqual(len({(case.type, case.ta, case.tb) for case in drawn}), 16)
        self.assertTrue(all(16 <= size <= 8192 for case in drawn for size in (case.m, case.n, case.k)))
        self.assertTrue(all(0 < case.products <= 8192**3 for case in drawn))
        aligned = sum(case.m % 64 == case.n % 64 == case.k % 64 == 0 for case in drawn)
        self.assertAlmostEqual(aligned, 500, delta=60)


class Summaries(unittest.TestCase):
    def test_the_planner_is_judged_where_its_choice_was_modelled(self) -> None:
        line = report.planner_summary(CHIP, [[8.0, None, 2.0], [3.0, 5.0], [None, 1.0]])
        self.assertRegex(line, r"is 2\.000, .* of 2 cases")

    def test_a_group_with_a_failure_has_no_share(self) -> None:
        good, bad = (cases.parse(f"{group} s gemm m=64 n=64 k=64") for group in ("good", "bad"))
        ideal = ideal_time(CHIP, good)
        times = [(good, ideal), (good, 4 * ideal), (bad, ideal), (bad, None)]
        shares = baseline.shares_of([report.Result(CHIP, case, time, None) for case, time in times])
        self.assertEqual(baseline.rows(shares), ["gfx942\tgood\t0.5"])

    def test_only_a_fall_of_over_two_percent_counts(self) -> None:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_text("# a comment\ngfx942\tmid\t0.5\ngfx942\tthin\t0.5\ngfx90a\tmid\t0.9\n")
            recorded = baseline.read(Path(file.name))
        shares = {("gfx942", "mid"): 0.491, ("gfx942", "thin"): 0.489, ("gfx942", "new"): 0.1}
        self.assertEqual([fall.split()[:2] for fall in baseline.falls(shares, recorded)], [["gfx942", "thin"]])


if __name__ == "__main__":
    unittest.main()
