"""Finds the programs that the tests run, and runs them so that none outlives the tests."""

import contextlib
import functools
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import pytest

from harness.waiting import DEADLINE_S

HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parents[2]
KUBERNETES_VERSION = "1.34.3"
HELM_VERSION = "4.2.0"
# By the first four letters of a program's name: its folder in build/, then its packages on conda-forge.
_FROM_CONDA = {
    "kube": [
        f"kubernetes-{KUBERNETES_VERSION}",
        *(f"kubernetes-{part}={KUBERNETES_VERSION}" for part in ("server", "client")),
    ],
    "helm": [f"helm-{HELM_VERSION}", f"kubernetes-helm={HELM_VERSION}"],
}


def plimsoll_program() -> str:
    path = Path(os.environ.get("PLIMSOLL", ROOT / "build/release/plimsoll"))
    if not path.exists():
        pytest.fail(f"{path} is missing: run make, or set PLIMSOLL", pytrace=False)
    return str(path)


@functools.cache
def find_program(name: str) -> str:
    """The program's path. Without it the test is skipped, or fails in CI."""
    folder, *packages = _FROM_CONDA.get(name[:4], [""])
    prefix = ROOT / "build" / folder
    places = [os.environ.get("KUBEBUILDER_ASSETS"), os.environ["PATH"], folder and prefix / "bin"]
    if name.startswith("kube") and name != "kube-apiserver":
        # The kubectl on PATH is often of another version than the server.
        places.insert(0, Path(find_program("kube-apiserver")).parent)
    search_path = os.pathsep.join(str(place) for place in places if place)
    if packages and not shutil.which(name, path=search_path) and shutil.which("micromamba"):
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.run([*create, "--channel", "conda-forge", *packages], check=True)
    if path := shutil.which(name, path=search_path):
        return path
    not_tested(
        f"{name} is missing",
        f"put {folder} on PATH or in KUBEBUILDER_ASSETS, or install micromamba"
        if packages
        else "run scripts/install-packages.sh package test",
    )


def not_tested(reason: str, remedy: str) -> NoReturn:
    """Skip the test, or fail it in CI."""
    message = f"NOT TESTED, because {reason}: {remedy}"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def output_of(*command: str | Path) -> str:
    """Run a command that must succeed, and return what it printed."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE_S)
    assert result.returncode == 0, f"{command} exited with {result.returncode}:\n{result.stderr}"
    return result.stdout


_ports_given: set[int] = set()


def free_port() -> int:
    """A loopback port that is free now, and that no earlier call returned."""
    while True:
        with socket.create_server((HOST, 0)) as listener:
            port: int = listener.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


class Process:
    """A background program with a log. Start it from the main thread: it dies with its starter."""

    def __init__(self, command: Sequence[str], log_file: Path) -> None:
        self.log_file = log_file
        with log_file.open("ab") as log:
            self._child = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.pid = self._child.pid

    def log(self, last_lines: int = 0) -> str:
        return "\n".join(self.log_file.read_text(errors="replace").splitlines()[-last_lines:])

    def running(self) -> bool:
        return self._child.poll() is None

    def check_running(self) -> None:
        assert self.running(), f"{self.log_file.stem} exited with {self.wait()}:\n{self.log(20)}"

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait(self, timeout_s: float = DEADLINE_S) -> int:
        return self._child.wait(timeout_s)

    def terminate(self) -> int:
        """Send SIGTERM and return the exit status."""
        self.send(signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self.send(signal.SIGKILL)
        self.wait()
