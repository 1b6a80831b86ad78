"""Runs the code object check that the arguments name, which must find each planted fault on each target."""

import re
import subprocess
import sys

PLANTED = {
    "b_no_wait": "signals before it has waited",
    "c_only_the_signalling_wave_waits": "signals after a barrier",
    "d_fence": "writes back or invalidates a cache",
    "e_no_wait_for_lds": "comes to a barrier before",
}

check = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
print(check.stdout)
reports = re.split(r"^gfx", check.stdout, flags=re.MULTILINE)[1:]
if check.returncode == 0 or not reports:
    sys.exit("The check found nothing")
for report in reports:
    if "a_right_release" in report or not all(f"{kernel} {fault}" in report for kernel, fault in PLANTED.items()):
        sys.exit(f"The check went wrong on gfx{report.partition(':')[0]}")
