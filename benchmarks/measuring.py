"""CPU time and peak memory of a piece of work, each run in a process of its own."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

ADDRESS_SPACE_LIMIT = 4 << 30
MAXRSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Failure(Exception):
    """An isolated process gave no result."""


@dataclass(frozen=True)
class Measurement:
    seconds: float = 0.0
    megabytes: float = 0.0
    value: Any = None
    failure: str = ""
    is_refusal: bool = False  # the failure is a LimitError


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:160]


def isolated(function: Callable[[], Any]) -> Any:
    """The result of a call in a forked process, so that its imports and caches do not reach this one."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def answer() -> None:
        try:
            sender.send((function(), ""))
        except Exception as error:
            sender.send((None, f"failed: {describe(error)}"))

    child = multiprocessing.get_context("fork").Process(target=answer)
    child.start()
    sender.close()
    try:
        result, failure = receiver.recv()
    except EOFError:
        child.join()
        result, failure = None, f"failed: {_cause_of_death(child.exitcode)}"
    receiver.close()
    child.join()
    if failure:
        raise Failure(failure)
    return result


def _cause_of_death(status: int | None) -> str:
    return "over the benchmark's time limit" if status == -signal.SIGPROF else f"exit status {status}"


def _limit_this_process(seconds: float) -> None:
    """SIGPROF counts CPU time and ends the process even inside C code; symprob's own timeout is left alone."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE_LIMIT, ADDRESS_SPACE_LIMIT))


def _cost(usage: resource.struct_rusage) -> Measurement:
    return Measurement(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MEGABYTE)


def _usage() -> Measurement:
    """Not `time.process_time`, which on Linux moves only in whole ticks while a CPU timer is set."""
    return _cost(resource.getrusage(resource.RUSAGE_SELF))


def _best_of(once: Callable[[], Measurement], runs: int, budget: float) -> Measurement:
    """Slow work is not repeated: it stops once `budget` seconds are spent."""
    done = [once()]
    while len(done) < runs and not done[-1].failure and sum(run.seconds for run in done) < budget:
        done.append(once())
    return done[-1] if done[-1].failure else min(done, key=lambda run: run.seconds)


def measure(
    work: Callable[..., Any],
    *,
    prepare: Callable[[], Any] | None = None,
    summarize: Callable[[Any], Any] = lambda _result: None,
    runs: int = 3,
    budget: float = 1.5,
    limit: float = 60,
) -> Measurement:
    """Times `work()`, or `work(prepare())`. Only `summarize(result)` leaves the process, and it is not timed."""

    def in_child() -> Measurement:
        arguments = [prepare()] if prepare else []
        _limit_this_process(limit)
        start, result, error = _usage(), None, None
        try:
            result = work(*arguments)
        except Exception as raised:
            error = raised
        end = _usage()
        cost = replace(end, seconds=end.seconds - start.seconds)
        if error is not None:
            is_refusal = type(error).__name__ == "LimitError"
            word = "refused" if is_refusal else "failed"
            return replace(cost, failure=f"{word}: {describe(error)}", is_refusal=is_refusal)
        _limit_this_process(limit)
        sys.set_int_max_str_digits(0)
        return replace(cost, value=summarize(result))

    return _best_of(lambda: guarded(in_child), runs, budget)


def guarded(measurement: Callable[[], Measurement]) -> Measurement:
    """An isolated measurement, in which any failure is reported and not raised."""
    try:
        return isolated(measurement)
    except Failure as failure:
        return Measurement(failure=str(failure))


def measure_python(*arguments: str, runs: int = 3, budget: float = 3, limit: float = 120) -> Measurement:
    """Times a whole interpreter, from its start to its exit."""
    # Installed packages have their bytecode, so the project must be allowed to keep its own.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def once() -> Measurement:
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            process = subprocess.Popen(
                [sys.executable, *arguments],
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=environment,
                preexec_fn=lambda: _limit_this_process(limit),
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            last_line = errors.read().strip().rpartition("\n")[2][-160:]
        failure = f"failed: {_cause_of_death(process.returncode)} {last_line}" if process.returncode else ""
        return replace(_cost(usage), failure=failure)

    return _best_of(once, runs, budget)
