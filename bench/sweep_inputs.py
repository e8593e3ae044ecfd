"""The sweep's synthetic inputs. Each is written at a scale of 1, 10 or 100, and named by the arguments that read it."""

import json
import random
from collections.abc import Callable
from pathlib import Path

from shapes import add_pending, mixed, plain
from synthetic import App, Cluster, Json, write_flows, write_usage

HOUR = 3600
# Gets the scale and a path without a suffix.
Writer = Callable[[int, Path], list[str]]


def dump_of(cluster: Cluster, stem: Path) -> list[str]:
    cluster.write(stem.with_suffix(".json"))
    return ["--cluster", str(stem.with_suffix(".json"))]


def usage_of(apps: list[App], step_seconds: int, stem: Path) -> list[str]:
    write_usage(stem.with_suffix(".csv"), apps, 0.3, step_seconds)
    return ["--usage", str(stem.with_suffix(".csv"))]


def flows_of(apps: list[App], stem: Path) -> list[str]:
    write_flows(stem.with_suffix(".flows"), apps, 2 * len(apps))
    return ["--traffic", str(stem.with_suffix(".flows")), "--routing", "local"]


def dump(scale: int, stem: Path) -> list[str]:
    return dump_of(mixed(20 * scale), stem)


def flows(scale: int, stem: Path) -> list[str]:
    cluster = mixed(20 * scale)
    return dump_of(cluster, stem) + flows_of(cluster.apps, stem)


def usage(scale: int, stem: Path) -> list[str]:
    cluster = mixed(6 * scale)
    return dump_of(cluster, stem) + usage_of(cluster.apps, HOUR, stem)


def full(scale: int, stem: Path) -> list[str]:
    """Something for every policy to read and to do."""
    cluster = mixed(6 * scale)
    running = list(cluster.apps)
    add_pending(cluster, 5 * len(cluster.nodes))
    return dump_of(cluster, stem) + usage_of(running, HOUR, stem) + flows_of(running, stem)


def week(scale: int, stem: Path) -> list[str]:
    return usage_of(plain(scale).apps, 300, stem)


def replay(scale: int, stem: Path) -> list[str]:
    cluster = plain(2 * scale)
    return [*dump_of(cluster, stem), *usage_of(cluster.apps, HOUR, stem), "--duration", "2h", "--interval", "1h"]


def scenario(scale: int, stem: Path) -> list[str]:
    """Services that scale with their load, and Jobs with deadlines."""
    cpu = {"level": ["30%", "60%"], "daily": "40%", "peakHour": [0, 24], "noise": "10%"}
    services: Json = {
        "name": "service",
        "copies": 3 * scale,
        "replicas": 3,
        "requests": {"cpu": ["500m", 1], "memory": ["1Gi", "3Gi"]},
        "usage": {"cpu": cpu, "memory": {"level": "60%", "noise": "2%"}},
        "scaling": {"minReplicas": 2, "maxReplicas": 6, "cpuTarget": "400m"},
    }
    jobs: Json = {
        "name": "job",
        "perHour": 4 * scale,
        "work": ["5m", "30m"],
        "requests": {"cpu": [1, 3], "memory": ["2Gi", "6Gi"]},
        "deadline": ["150%", "400%"],
        "estimate": ["80%", "130%"],
    }
    pool = {"name": "pool", "count": 2 * scale, "spare": scale, "allocatable": {"cpu": 8, "memory": "32Gi"}}
    study = {"version": 1, "duration": "1h", "history": "1d", "run": {"rebalance": True, "interval": "30m"}}
    parts = {"nodes": [pool | {"zones": ["a", "b", "c"]}], "workloads": [services], "jobs": [jobs]}
    stem.with_suffix(".json").write_text(json.dumps(study | parts))
    return [str(stem.with_suffix(".json"))]


def trace(jobs: int, load: float) -> Writer:
    """So many jobs for each unit of scale, which ask for `load` of 256 cores."""

    def write(scale: int, stem: Path) -> list[str]:
        generator, cores, arrival = random.Random(1), 256, 0.0
        lines = [f"; MaxProcs: {cores}\n"]
        for number in range(1, jobs * scale + 1):
            seconds, width = generator.randint(60, HOUR), generator.choice([1, 1, 2, 4, 8, 16, 32])
            fields = [number, int(arrival), -1, seconds, width, -1, -1, width, 2 * seconds, -1, 1, *[-1] * 7]
            lines.append(" ".join(map(str, fields)) + "\n")
            arrival += generator.expovariate(load * cores / (seconds * width))
        stem.with_suffix(".swf").write_text("".join(lines))
        return [str(stem.with_suffix(".swf"))]

    return write


INPUTS: dict[str, Writer] = {
    "dump": dump,
    "flows": flows,
    "usage": usage,
    "full": full,
    "week": week,
    "replay": replay,
    "scenario": scenario,
    "trace": trace(100, load=0.7),
    "overload": trace(10, load=2),
}


def arguments_for(name: str, scale: int, folder: Path) -> list[str]:
    """Writes the input's files, unless they are newer than the code that makes them."""
    stem = folder.resolve() / f"{name}-{scale}"
    kept = stem.with_suffix(".arguments")
    sources = (Path(__file__).with_name(f"{module}.py") for module in ("sweep_inputs", "shapes", "synthetic"))
    if not kept.exists() or kept.stat().st_mtime < max(source.stat().st_mtime for source in sources):
        kept.write_text("\n".join(INPUTS[name](scale, stem)))
    return kept.read_text().splitlines()


def manifests(folder: Path) -> Path:
    """A Deployment that no cluster has yet."""
    container = {"name": "app", "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}
    template = {"metadata": {"labels": {"app": "new"}}, "spec": {"containers": [container]}}
    spec = {"replicas": 50, "selector": {"matchLabels": {"app": "new"}}, "template": template}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "new"}, "spec": spec}
    path = folder / "manifests.json"
    path.write_text(json.dumps(deployment))
    return path
