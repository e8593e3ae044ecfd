"""Input past a limit of docs/inputs.md is refused, and awkward input below one is read, in little memory and time."""

import gzip
import json
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from harness.programs import plimsoll_program

MIB = 1 << 20
MEMORY_CAP = 400 * MIB
CPU_CAP_S = 5
USAGE_HEADER = "timestamp,namespace,pod,cpu,memory\n"
MONDAY = 1_767_571_200
NODE: dict[str, Any] = {
    "kind": "Node",
    "metadata": {"name": "a"},
    "status": {"allocatable": {"cpu": "4", "pods": "110"}},
}

# The last word of each is the file under test.
COMMANDS = {
    "dump": "plan --cluster",
    "usage": "plan --cluster node.json --usage",
    "pod usage": "forecast --model last --horizon 5m --usage",
    "traffic": "plan --cluster node.json --traffic",
    "prices": "plan --cluster node.json --prices",
    "power": "plan --cluster node.json --power",
    "scenario": "simulate",
    "sweep": "simulate --merge",
    "model": "forecast --usage usage.csv --model-file",
    # No file here names a server.
    "kubeconfig": "plan --kubeconfig",
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))


def read_under_caps(folder: Path, reader: str, content: str | bytes | int) -> subprocess.CompletedProcess[str]:
    """A number stands for a sparse file of that many zeros."""
    (folder / "node.json").write_text(dump())
    (folder / "usage.csv").write_text(usage_rows([(MONDAY + 300 * step, "p") for step in range(3)]))
    with (folder / "input").open("wb") as file:
        if isinstance(content, int):
            file.truncate(content)
        else:
            file.write(content.encode() if isinstance(content, str) else content)
    command = [plimsoll_program(), *COMMANDS[reader].split(), "input", "--threads", "2"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=cap, timeout=120)


def packed(start: str, piece: str, mebibytes: int) -> bytes:
    """Gzip of `start` and then `piece` over and over. Members may be joined, so one is compressed only once."""
    return gzip.compress(start.encode()) + gzip.compress(piece.encode() * (MIB // len(piece))) * mebibytes


def dump(*objects: dict[str, Any], **spec: Any) -> str:
    pod_spec = {"nodeName": "a", "containers": [{"name": "app"}], **spec}
    return json.dumps([NODE, {"kind": "Pod", "metadata": {"name": "p"}, "spec": pod_spec}, *objects])


def usage_rows(samples: list[tuple[int, str]]) -> str:
    return USAGE_HEADER + "".join(f"{time},default,{pod},1,1Gi\n" for time, pod in samples)


def alias_bomb() -> str:
    return "k0: &k0 [x]\n" + "".join(f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]\n" for n in range(1, 40))


def merge_bomb() -> str:
    return "k0: &k0 {a: b}\n" + "".join(f"k{n}: &k{n} {{<<: [*k{n - 1}, *k{n - 1}]}}\n" for n in range(1, 40))


def named(count: int, **fields: Any) -> list[dict[str, Any]]:
    return [{"name": f"n{n}", **fields} for n in range(count)]


def keys(count: int, value: str = "1") -> dict[str, str]:
    return {f"example.com/k{n}": value for n in range(count)}


def terms(count: int) -> list[dict[str, Any]]:
    return [{"topologyKey": key, "labelSelector": {"matchLabels": {key: "v"}}} for key in keys(count)]


def deployment(containers: int, annotations: dict[str, str]) -> dict[str, Any]:
    return {
        "kind": "Deployment",
        "metadata": {"name": "d" * 4000, "annotations": annotations},
        "spec": {"template": {"spec": {"containers": named(containers)}}},
    }


Make = Callable[[], str | bytes | int]
YAML_READERS = ("dump", "scenario", "kubeconfig")
CSV_READERS = ("usage", "traffic", "prices", "power")

# What the file holds, the readers that get it, the file, and what the message says.
REFUSED: list[tuple[str, tuple[str, ...], Make, str]] = [
    ("aliases that double", YAML_READERS, alias_bomb, "aliases expand beyond the limit"),
    ("merges that double", YAML_READERS, merge_bomb, "the limit of"),
    ("deep YAML", YAML_READERS, lambda: "a: " + "[" * MIB, "nest deeper than the limit"),
    ("deep YAML blocks", YAML_READERS, lambda: "- " * MIB, "nest deeper than the limit"),
    ("many tag lines", YAML_READERS, lambda: "".join(f"%TAG !t{n}! x\n" for n in range(200_000)), "%TAG lines"),
    ("deep JSON", ("dump", "sweep"), lambda: "[" * MIB, "nest deeper than the limit of 256"),
    ("deep JSON", ("model",), lambda: "[" * 5000 + "]" * 5000, "nest too deeply"),
    ("an endless JSON text", ("dump",), lambda: packed('{"a": "', "x", 1024), "limit of 32 MiB"),
    ("an endless YAML text", ("dump", "kubeconfig"), lambda: packed("a: ", "x", 1024), "limit of 32 MiB"),
    ("an endless text", ("scenario",), lambda: packed("a: ", "x", 1024), "limit of 8 MiB"),
    ("an endless text", ("model",), lambda: packed('{"a": "', "x", 1024), "at most 16 MiB"),
    ("an endless row", CSV_READERS, lambda: packed("", "x", 1024), "limit of 512 KiB"),
    ("an endless job", ("scenario",), lambda: packed("; a trace\n", "1 ", 1024), "limit of 64 KiB"),
    ("a gzip bomb", ("dump", "sweep"), lambda: packed("[]", " ", 7000), "gzip data expands beyond the limit"),
    ("a gzip bomb", ("usage",), lambda: packed(USAGE_HEADER, " " * 9999 + "\n", 7000), "gzip data expands beyond"),
    ("a terabyte of zeros", tuple(COMMANDS), lambda: 1 << 40, ""),
    ("a long name", ("dump",), lambda: dump(nodeName="x" * 4097), "limit of 4096 bytes"),
    ("many volumes", ("dump",), lambda: dump(volumes=named(5001)), "more volumes than the limit of 5000"),
    ("many taints", ("dump",), lambda: dump({**NODE, "spec": {"taints": [{}] * 1001}}), "the limit of 1000"),
    ("many resources", ("dump",), lambda: dump(overhead=keys(20_000)), "over 256 distinct resources"),
    (
        "few samples, far apart",
        ("pod usage",),
        lambda: usage_rows([(MONDAY + 300 * n, f"p{n}") for n in range(1200)]),
        "past the limit of 1000 steps for each",
    ),
    (
        "too many rows",
        ("power",),
        lambda: "instance_type,idle,full\n" + "".join(f"t{n},1,20\n" for n in range(100_001)),
        "limit of 100000 rows",
    ),
]

MANY = 50_000
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
LABELLED_NODE = {**NODE, "metadata": {"name": "a", "labels": keys(MANY)}}
LIMIT_RANGE = {
    "kind": "LimitRange",
    "metadata": {"name": "l"},
    "spec": {"limits": [{"type": "Container", "defaultRequest": keys(5000)}]},
}

# Work or memory that grew with the square of any of these would break the caps.
READ: list[tuple[str, str, Make]] = [
    ("labels", "dump", lambda: dump(LABELLED_NODE, nodeSelector=keys(MANY))),
    ("containers", "dump", lambda: dump(containers=named(MANY), initContainers=named(MANY))),
    ("affinity terms", "dump", lambda: dump(affinity={"podAntiAffinity": {REQUIRED: terms(MANY)}})),
    ("spread constraints", "dump", lambda: dump(topologySpreadConstraints=terms(MANY))),
    ("default resources", "dump", lambda: dump(LIMIT_RANGE, deployment(3000, {}))),
    ("dependencies", "dump", lambda: dump(deployment(1, {"plimsoll.io/depends-on": "a," * 4 * MANY}))),
    ("JSON documents", "dump", lambda: dump() + "{}" * 500_000),
    ("YAML documents", "dump", lambda: "---\n" * 200_000 + dump()),
    ("columns", "traffic", lambda: "x," * 200_000 + "from,to,bytes/sec\n" + ("," * 200_000 + "a/b,a/c,1\n") * 20),
    ("unknown pods", "usage", lambda: usage_rows([(MONDAY, "p"), *((MONDAY, f"q{n}") for n in range(2 * MANY))])),
    ("days", "usage", lambda: usage_rows([(86_400 * day + day, "p") for day in range(40_000)])),
]


@pytest.mark.parametrize(
    ("reader", "make", "message"),
    [
        pytest.param(reader, make, message, id=f"{reader}: {name}")
        for name, readers, make, message in REFUSED
        for reader in readers
    ],
)
def test_input_past_a_limit_is_refused(tmp_path: Path, reader: str, make: Make, message: str) -> None:
    result = read_under_caps(tmp_path, reader, make())
    assert result.returncode == 2, result.stderr
    assert message in result.stderr
    assert "\n  fix: " in result.stderr


@pytest.mark.parametrize(("reader", "make"), [pytest.param(reader, make, id=name) for name, reader, make in READ])
def test_very_many_of_a_thing_are_read(tmp_path: Path, reader: str, make: Make) -> None:
    result = read_under_caps(tmp_path, reader, make())
    assert result.returncode == 0, result.stderr
