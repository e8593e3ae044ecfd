"""Runs a command once, and says what it took."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

TIMED_OUT = 124
POLL_S = 0.02


@dataclass(frozen=True)
class Timing:
    wall_s: float
    cpu_s: float
    peak_mib: int
    capped: bool


def measure(command: Sequence[str], result: Path, cap_s: float = 0, done: Callable[[], bool] | None = None) -> Timing:
    """Output goes to `result`. A cap of 0 is none. A command that would never end is told to, once `done`."""
    usage, log = result.with_suffix(".time"), result.with_suffix(".log")
    # A child of this process would count Python's memory too, so GNU time starts it.
    timer = ["time", "--quiet", "--format=%U %S %M", f"--output={usage}", "timeout", "--foreground", str(cap_s)]
    with result.open("w") as output, log.open("w") as errors:
        started = time.perf_counter()
        with subprocess.Popen([*timer, *command], stdin=subprocess.DEVNULL, stdout=output, stderr=errors) as child:
            while done and child.poll() is None:
                if done():
                    os.kill(int(Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text()), signal.SIGTERM)
                    break
                time.sleep(POLL_S)
        wall_s = time.perf_counter() - started
    if child.returncode not in (0, TIMED_OUT):
        raise SystemExit(f"{' '.join(command)} exited with {child.returncode}:\n{log.read_text()}")
    user, system, peak_kib = usage.read_text().split()
    return Timing(wall_s, float(user) + float(system), int(peak_kib) // 1024, child.returncode == TIMED_OUT)
