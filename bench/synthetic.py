"""Builds seeded synthetic clusters and usage, and writes them as kubectl and a metrics export would."""

import json
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Json = dict[str, Any]

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
TEMPLATE_HASH = "76bd9c4f58"
PODS_PER_NODE = 110
MONDAY = 1_767_571_200
DAY = 86_400


@dataclass
class Node:
    name: str
    zone: str
    pool: str
    cores: int
    cordoned: bool = False
    millicores_requested: int = 0
    mebibytes_requested: int = 0
    apps: Counter[str] = field(default_factory=Counter)

    def has_room(self, app: "App") -> bool:
        return (
            self.millicores_requested + app.millicores <= 1000 * self.cores
            and self.mebibytes_requested + app.mebibytes <= 4096 * self.cores
            and self.apps.total() < PODS_PER_NODE
        )

    def manifest(self) -> Json:
        taints = [{"key": "pool", "value": self.pool, "effect": "NoSchedule"}] if self.pool != "general" else []
        return {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": self.name, "labels": {HOSTNAME: self.name, ZONE: self.zone, "pool": self.pool}},
            "spec": {"unschedulable": self.cordoned, "taints": taints},
            "status": {
                "allocatable": {"cpu": str(self.cores), "memory": f"{4 * self.cores}Gi", "pods": str(PODS_PER_NODE)},
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        }


@dataclass
class App:
    name: str
    namespace: str
    millicores: int
    mebibytes: int
    owner_kind: str = "ReplicaSet"
    rules: Json = field(default_factory=dict)
    pods: list[str] = field(default_factory=list)

    @property
    def selector(self) -> Json:
        return {"matchLabels": {"app": self.name}}


class Cluster:
    def __init__(self, nodes: int, dedicated_share: float = 0) -> None:
        self.random = random.Random(1)
        self.nodes = [
            Node(
                name=f"node-{number}",
                zone=f"zone-{number % 3}",
                pool="dedicated" if number < dedicated_share * nodes else "general",
                cores=self.random.choice([16, 32, 32, 64]),
            )
            for number in range(nodes)
        ]
        self.apps: list[App] = []
        self.objects: list[Json] = []
        self.pods = 0

    def add_app(self, namespace: str | None = None) -> App:
        millicores = self.random.choice([100, 100, 250, 250, 500, 500, 1000, 2000])
        mebibytes = millicores * self.random.choice([1, 2, 4, 6])
        number = len(self.apps)
        self.apps.append(App(f"app-{number}", namespace or f"team-{number // 20}", millicores, mebibytes))
        return self.apps[-1]

    def find_room(self, app: App, nodes: list[Node], alone: bool = False) -> Node | None:
        """A random node with room, as a scheduler that spreads would leave it, or none after some tries."""
        tried = (self.random.choice(nodes) for _ in range(50) if nodes)
        return next((node for node in tried if node.has_room(app) and not (alone and node.apps[app.name])), None)

    def add_pod(self, app: App, node: Node | None, own_rules: Json | None = None) -> None:
        owner, labels = app.name, {"app": app.name}
        if app.owner_kind == "ReplicaSet":
            owner, labels = f"{app.name}-{TEMPLATE_HASH}", labels | {"pod-template-hash": TEMPLATE_HASH}
        name = f"{owner}-{len(app.pods)}"
        if app.owner_kind == "StatefulSet":
            labels["statefulset.kubernetes.io/pod-name"] = name
        requests = {"cpu": f"{app.millicores}m", "memory": f"{app.mebibytes}Mi"}
        spec: Json = {"containers": [{"name": "app", "resources": {"requests": requests}}]}
        spec |= app.rules | (own_rules or {})
        status: Json = {"phase": "Pending"}
        if node:
            spec["nodeName"] = node.name
            status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            node.millicores_requested += app.millicores
            node.mebibytes_requested += app.mebibytes
            node.apps[app.name] += 1
        owners = [{"apiVersion": "apps/v1", "kind": app.owner_kind, "name": owner, "controller": True}]
        metadata = {"name": name, "namespace": app.namespace, "labels": labels, "ownerReferences": owners}
        self.add("v1", "Pod", metadata, spec, status)
        app.pods.append(name)
        self.pods += 1

    def add_budget(self, app: App) -> None:
        replicas, allowed = len(app.pods), max(1, len(app.pods) // 4)
        status = {
            "observedGeneration": 1,
            "expectedPods": replicas,
            "currentHealthy": replicas,
            "desiredHealthy": replicas - allowed,
            "disruptionsAllowed": allowed,
        }
        metadata = {"name": app.name, "namespace": app.namespace, "generation": 1}
        spec = {"selector": app.selector, "maxUnavailable": allowed}
        self.add("policy/v1", "PodDisruptionBudget", metadata, spec, status)

    def add(self, version: str, kind: str, metadata: Json, spec: Json, status: Json) -> None:
        self.objects.append({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec, "status": status})

    def write(self, path: Path) -> None:
        items = [node.manifest() for node in self.nodes] + self.objects
        path.write_text(json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}))


def write_usage(path: Path, apps: Iterable[App], share_of_request: float, step_seconds: int) -> None:
    """A week of samples. Each app peaks at its own hour, and its replicas share their surges."""
    generator = np.random.default_rng(1)
    times = np.arange(0, 7 * DAY, step_seconds)
    with path.open("w") as file:
        file.write("timestamp,namespace,pod,cpu,memory\n")
        week = "".join(f"{MONDAY + time},POD,%dm,%dMi\n" for time in times)
        for app in apps:
            day = np.sin(2 * np.pi * (times / DAY + generator.random()))
            load = share_of_request * (1 + 0.4 * day) * generator.lognormal(0, 0.1, len(times))
            for pod in app.pods:
                cpu = app.millicores * load * generator.lognormal(0, 0.05, len(times))
                memory = app.mebibytes * (0.5 + 0.05 * day + 0.02 * generator.random(len(times)))
                samples = tuple(np.column_stack([cpu, memory]).astype(int).ravel().tolist())
                file.write((week % samples).replace("POD", f"{app.namespace},{pod}"))


def write_flows(path: Path, apps: list[App], count: int) -> None:
    """Most calls stay within a namespace, some go to a few shared services, and a few flows carry most of the bytes."""
    generator = random.Random(1)
    teams: dict[str, list[App]] = {}
    for app in apps:
        teams.setdefault(app.namespace, []).append(app)
    shared = generator.sample(apps, max(1, len(apps) // 200))
    rates: dict[str, float] = {}
    while len(rates) < count:
        caller = generator.choice(apps)
        callee = generator.choice(generator.choices([teams[caller.namespace], shared, apps], weights=[8, 1, 1])[0])
        if callee is not caller:
            rates[f"{caller.namespace}/{caller.name},{callee.namespace}/{callee.name}"] = generator.lognormvariate(10, 2)
    path.write_text("source,destination,bytes_per_second\n" + "".join(f"{pair},{rate:.0f}\n" for pair, rate in rates.items()))
