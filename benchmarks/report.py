"""Markdown tables of measurements, and the machine that they came from."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

from benchmarks.measuring import Measurement

PACKAGES = ("symprob", "sympy", "python-flint", "numpy", "dyce", "lea", "icepool", "pgmpy")


class Table:
    """A cell that is a bool says whether a requirement holds."""

    def __init__(self, *header: str) -> None:
        self.header = header
        self.rows: list[tuple[str | bool, ...]] = []

    def add(self, *cells: str | bool) -> None:
        self.rows.append(cells)

    @property
    def holds(self) -> bool:
        return not any(cell is False for row in self.rows for cell in row)

    def __str__(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(value: str | bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "**no**"
    return value.replace("|", r"\|")


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def factor(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def time_of(measurement: Measurement) -> str:
    if measurement.failure and measurement.seconds:
        return f"{measurement.failure} (after {duration(measurement.seconds)})"
    return measurement.failure or duration(measurement.seconds)


def memory_of(measurement: Measurement) -> str:
    return f"{measurement.megabytes:.0f} MB" if measurement.megabytes else ""


def ratio_of(numerator: Measurement, denominator: Measurement) -> str:
    return "" if numerator.failure or denominator.failure else factor(numerator.seconds / denominator.seconds)


def is_within(times: float, measurement: Measurement, baseline: Measurement) -> bool:
    return not (measurement.failure or baseline.failure) and measurement.seconds <= times * baseline.seconds


def _version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"no {package}"


def environment() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"Hardware: {model[1] if model else platform.processor()}, {os.cpu_count()} cores, {gigabytes:.0f} GB, "
        f"{platform.system()} {platform.machine()}; load average {os.getloadavg()[0]:.1f} at the start.\n"
        f"Software: Python {platform.python_version()}, {', '.join(map(_version, PACKAGES))}."
    )
