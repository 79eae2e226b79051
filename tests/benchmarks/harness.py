"""Times whole commands in interleaved rounds, so that a busy moment hurts each of them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent


class Command(NamedTuple):
    argv: list
    env: dict
    prepare: Callable[[], object] | None = None  # runs before each round, untimed
    codes: tuple = (0,)
    stdin: bytes = b""
    holds_stdin: bool = False  # open until the command has ended


class Timing(NamedTuple):
    seconds: float  # median
    mebibytes: float  # peak resident memory of the largest process
    cpu: float  # seconds, with those of its children


class Row(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float | None = None  # the target is at most this


def run_once(command):
    if command.prepare:
        command.prepare()
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command.argv],
        env=command.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    with process.stdin:
        process.stdin.write(command.stdin)
        process.stdin.flush()
        if not command.holds_stdin:
            process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in command.codes:
        raise SystemExit(f"{command.argv} exited {process.returncode}")
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds, mebibytes, usage.ru_utime + usage.ru_stime)


def race(commands, rounds=7):
    """Times each of the named commands, after one round to warm the caches."""
    runs = [{name: run_once(each) for name, each in commands.items()} for _ in range(rounds + 1)]
    return {
        name: Timing(
            statistics.median(run[name].seconds for run in runs[1:]),
            max(run[name].mebibytes for run in runs[1:]),
            statistics.median(run[name].cpu for run in runs[1:]),
        )
        for name in commands
    }


def print_rows(title, rows):
    print(f"\n## {title}\n\n| measure | result | target |\n|---|---|---|")
    for row in rows:
        target = ""
        if row.limit is not None:
            verdict = "met" if row.value <= row.limit else "**missed**"
            target = f"at most {row.limit:g} {row.unit}: {verdict}"
        shown = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.3g}"
        print(f"| {row.name} | {shown} {row.unit} | {target} |", flush=True)
