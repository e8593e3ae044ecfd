"""The commands that the README and the guides show, run as written on a real control plane and Prometheus."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.objects import deployment, node
from harness.plimsoll import Plimsoll
from harness.programs import ROOT, Process, output_of, plimsoll_program
from harness.prometheus import Prometheus, Usage
from harness.waiting import eventually

SHOWN_PROMETHEUS = "http://localhost:9090"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(page: str, program: str) -> list[list[str]]:
    """The arguments of each of the page's commands that runs this program."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(f"{program} ")]


def test_the_readme_shows_what_the_demo_prints() -> None:
    [shown] = blocks("README.md", "text")
    assert output_of(plimsoll_program(), "demo").startswith(shown)


def test_the_readmes_make_targets_do_what_it_says() -> None:
    demo, test = (output_of("make", "-C", ROOT, "--dry-run", *each) for each in commands("README.md", "make"))
    assert "plimsoll demo --report" in demo
    assert "ctest" in test and "pytest" in test


def test_the_guides_commands_work(
    cluster: Cluster,
    plimsoll: Plimsoll,
    prometheus: Callable[[Iterable[Usage]], Prometheus],
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    zones = {"node-1": "zone-a", "node-2": "zone-b", "node-3": "zone-c"}
    cluster.namespace("shop")
    cluster.create(*(node(name, labels={"topology.kubernetes.io/zone": zone}) for name, zone in zones.items()))
    pods = cluster.place(deployment("web", 3, "1", "1Gi", namespace="shop"), *zones)
    url = prometheus([Usage(each, 0.1, 2**27) for each in pods]).url
    program = os.path.abspath(plimsoll_program())
    monkeypatch.setenv("KUBECONFIG", str(plimsoll.kubeconfig(["rebalance", "resize"])))
    monkeypatch.chdir(tmp_path)

    for page in ("README.md", "docs/getting-started.md", "docs/production.md"):
        shown = commands(page, "plimsoll")
        assert len(shown) >= 4, page
        for arguments in shown:
            command = [program, *(each.replace(SHOWN_PROMETHEUS, url) for each in arguments)]
            if arguments[0] == "run":
                dry_run = Process(command, tmp_path / "dry-run.log")
                eventually(lambda: "usage is fresh" in dry_run.log() or not dry_run.running(), "the first survey")
                assert dry_run.terminate() == 0, dry_run.log()
                continue
            # Every command up to this one only reads.
            assert arguments[0] == "undo" or not plimsoll.writes()
            result = subprocess.run(command, capture_output=True, text=True, timeout=60)
            assert result.returncode == 0, f"{page}: {arguments}\n{result.stderr}"
            assert "warning" not in result.stderr, f"{page}: {arguments}\n{result.stderr}"

    for report in ("demo.html", "plan.html", "replay.html"):
        assert (tmp_path / report).read_text().lower().startswith("<!doctype html>")
    assert any("name: web" in patch.read_text() for patch in (tmp_path / "requests").iterdir())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_between_pages_leads_somewhere() -> None:
    broken = []
    for page in PAGES:
        prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken
