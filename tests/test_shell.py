"""The command line as a shell, a terminal, man, kubectl and a config file meet it."""

import pty
import subprocess
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.objects import node
from harness.plimsoll import Plimsoll
from harness.programs import find_program, plimsoll_program
from harness.waiting import DEADLINE_S


@pytest.fixture
def environment(tmp_path: Path) -> dict[str, str]:
    """The program is on PATH under its three names, and there is no cluster to reach."""
    (tmp_path / "bin").mkdir()
    for name in ("plimsoll", "kubectl-plimsoll", "kubectl_complete-plimsoll"):
        (tmp_path / "bin" / name).symlink_to(Path(plimsoll_program()).resolve())
    (tmp_path / "kubeconfig").write_text("apiVersion: v1\nkind: Config\n")
    return {
        "PATH": f"{tmp_path}/bin:/usr/bin:/bin",
        "HOME": str(tmp_path),
        "KUBECONFIG": str(tmp_path / "kubeconfig"),
        "TERM": "xterm",
        "LANG": "C.UTF-8",
    }


def run(environment: dict[str, str], *words: str, typed: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words,
        input=typed,
        env=environment,
        cwd=environment["HOME"],
        capture_output=True,
        text=True,
        timeout=DEADLINE_S,
        start_new_session=True,
        check=True,
    )


def test_bash_completes_at_a_tab(environment: dict[str, str], tmp_path: Path) -> None:
    (tmp_path / "my dump.json").touch()
    (tmp_path / "my folder").mkdir()
    rows = {
        "plimsoll sim": "plimsoll simulate",
        "plimsoll plan --ris": "plimsoll plan --risk",
        "plimsoll plan --goal=tr": "plimsoll plan --goal=traffic",
        "plimsoll plan --prometheus http://a:1 -o j": "plimsoll plan --prometheus http://a:1 -o json",
        "plimsoll simulate --policy default,wh": "plimsoll simulate --policy default,whale",
        r"plimsoll plan --cluster my\ d": "plimsoll plan --cluster my dump.json",
        "plimsoll snapshot --output=my": "plimsoll snapshot --output=my folder/",
        "plimsoll plan --risk kubec": "plimsoll plan --risk kubec",
    }
    setup = ". /usr/share/bash-completion/bash_completion; . <(plimsoll completion bash)\n"
    # Control-A goes to the start of the line, so that the completed line is printed and not run.
    typed = setup + "".join(f"{line}\t\x01echo \n" for line in rows)
    assert run(environment, "bash", "--norc", "-i", typed=typed).stdout.splitlines() == list(rows.values())


def test_man_has_no_warning(environment: dict[str, str]) -> None:
    page = run(environment, "plimsoll", "manual").stdout
    shown = run(environment | {"MANWIDTH": "80"}, find_program("man"), "--warnings=w", "-l", "-", typed=page)
    assert shown.stderr == ""
    assert "plimsoll plan --drain node-7" in shown.stdout


def test_kubectl_runs_and_completes_the_plugin(environment: dict[str, str]) -> None:
    kubectl = find_program("kubectl")
    assert "  kubectl plimsoll plan [FLAGS]\n" in run(environment, kubectl, "plimsoll", "plan", "--help").stdout
    assert run(environment, kubectl, "__complete", "plimsoll", "plan", "--goal", "tr").stdout == "traffic\n:4\n"
    assert run(environment, kubectl, "__complete", "plimsoll", "plan", "--usage", "").stdout == ":0\n"


@pytest.mark.parametrize(
    ("variables", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "0"}, False), ({"TERM": "dumb"}, False)],
)
def test_a_terminal_gets_colour(environment: dict[str, str], variables: dict[str, str], coloured: bool) -> None:
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as errors:
        subprocess.run(["plimsoll"], env=environment | variables, stderr=errors, timeout=DEADLINE_S, check=False)
        assert shown.read(4096).startswith(b"\x1b[1;31merror: " if coloured else b"error: ")


def test_run_reads_a_config_file_and_warns_of_an_unknown_label(
    cluster: Cluster, plimsoll: Plimsoll, tmp_path: Path
) -> None:
    cluster.create(node("a", zone="a"))
    (tmp_path / "config.yaml").write_text("version: 1\nzone-label: example.com/zone\nrun: {goal: traffic}\n")
    plimsoll.run(f"--config={tmp_path}/config.yaml").wait_log("--zone-label: no node has the label")
