"""`python -m benchmarks [SECTION ...]`, from the root of the repository."""

import argparse
import os
import sys
import time
from importlib import import_module

from benchmarks.measuring import Failure, isolated
from benchmarks.report import environment

SECTIONS = ("textbook", "large", "scaling", "startup", "features")


def print_section(name: str) -> bool:
    """Whether all its requirements hold."""
    holds = True
    for table in import_module(f"benchmarks.{name}").run():
        print(table, end="\n\n", flush=True)
        holds &= table.holds
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure symprob beside its peers.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := [name for name in sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    # Idle BLAS threads spin, which would be charged to whoever uses numpy.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"Command: `python -m benchmarks {' '.join(sections)}`\n\n{environment()}\n", flush=True)
    all_hold = True
    for name in sections:
        print(f"### {name.capitalize()}\n", flush=True)
        start = time.monotonic()
        try:
            all_hold &= isolated(lambda: print_section(name))
        except Failure as failure:
            all_hold = False
            print(f"{failure}\n", flush=True)
        print(f"[{name} took {time.monotonic() - start:.0f} s]", file=sys.stderr)
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
