"""The synthetic clusters that plans.py and sweep.py time: an everyday mix, and shapes that each strain one part."""

from collections.abc import Callable
from dataclasses import dataclass

from synthetic import HOSTNAME, ZONE, App, Cluster, Json, Node

PODS_FOR_EACH_NODE = 30
REPLICAS = [1, 1, 2, 2, 3, 3, 3, 5, 8, 12, 30]


@dataclass(frozen=True)
class Shape:
    build: Callable[[], Cluster]
    # Mean CPU use as a share of the request. None leaves the cluster without usage.
    usage: float | None = None
    step_seconds: int = 300
    flows: int = 0


def spread(app: App, key: str, when: str = "DoNotSchedule") -> Json:
    constraint = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": app.selector}
    return {"topologySpreadConstraints": [constraint]}


def anti_affinity(app: App, required: bool) -> Json:
    term = {"labelSelector": app.selector, "topologyKey": HOSTNAME}
    if required:
        return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}
    terms = [{"weight": 100, "podAffinityTerm": term}]
    return {"affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}}


def fill(cluster: Cluster, rules: Callable[[App], Json], namespace: str | None = None) -> Cluster:
    """Adds Deployments, with at most one replica on a node, until the cluster has its pods."""
    while (left := PODS_FOR_EACH_NODE * len(cluster.nodes) - cluster.pods) > 0:
        app = cluster.add_app(namespace)
        app.rules = rules(app)
        for _ in range(min(left, cluster.random.choice(REPLICAS))):
            cluster.add_pod(app, cluster.find_room(app, cluster.nodes, alone=True))
    return cluster


def plain(nodes: int) -> Cluster:
    return fill(Cluster(nodes), lambda app: {})


def add_daemons(cluster: Cluster, count: int) -> None:
    """The DaemonSet controller gives each pod an affinity for its own node."""
    for number in range(count):
        app = App(f"agent-{number}", "kube-system", 50, 100, "DaemonSet", {"tolerations": [{"operator": "Exists"}]})
        for node in cluster.nodes:
            terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node.name]}]}]
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
            cluster.add_pod(app, node, {"affinity": {"nodeAffinity": required}})


def add_pod_with_volume(cluster: Cluster, app: App, node: Node, key: str) -> None:
    """Adds a StatefulSet's pod, with a volume that is tied to its node or its zone."""
    name = f"data-{app.name}-{len(app.pods)}"
    domain = {"key": key, "operator": "In", "values": [node.name if key == HOSTNAME else node.zone]}
    disk = {"driver": "disk.example", "volumeHandle": name}
    source = {"local": {"path": "/data"}} if key == HOSTNAME else {"csi": disk}
    volume = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "10Gi"},
        "claimRef": {"namespace": app.namespace, "name": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [domain]}]}},
    }
    cluster.add("v1", "PersistentVolume", {"name": name}, volume | source, {"phase": "Bound"})
    claim = {"name": name, "namespace": app.namespace, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
    binding = {"accessModes": ["ReadWriteOnce"], "volumeName": name}
    cluster.add("v1", "PersistentVolumeClaim", claim, binding, {"phase": "Bound"})
    cluster.add_pod(app, node, {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]})


def mixed(nodes: int) -> Cluster:
    """Two DaemonSets, a tainted pool, and workloads of which half have a rule and a third a budget."""
    cluster = Cluster(nodes, dedicated_share=0.1)
    add_daemons(cluster, 2)
    pools = {
        pool: [[node for node in cluster.nodes[zone::3] if node.pool == pool] for zone in range(3)]
        for pool in ("general", "dedicated")
    }
    while (left := PODS_FOR_EACH_NODE * nodes - cluster.pods) > 0:
        app = cluster.add_app()
        pool = "dedicated" if cluster.random.random() < 0.1 else "general"
        rules: list[Json] = [{}, spread(app, ZONE), *(anti_affinity(app, required) for required in (True, False))]
        app.rules = cluster.random.choices(rules, weights=[5, 2, 1, 2])[0]
        if pool == "dedicated":
            app.rules |= {"nodeSelector": {"pool": pool}, "tolerations": [{"key": "pool", "operator": "Exists"}]}
        replicas = min(left, cluster.random.choice(REPLICAS))
        if replicas > 1 and cluster.random.random() < 0.05:
            app.owner_kind = "StatefulSet"
        first_zone = cluster.random.randrange(3)
        for replica in range(replicas):
            node = cluster.find_room(app, pools[pool][(first_zone + replica) % 3], alone=True)
            if node and app.owner_kind == "StatefulSet":
                add_pod_with_volume(cluster, app, node, ZONE)
            else:
                cluster.add_pod(app, node)
        if replicas > 1 and cluster.random.random() < 0.4:
            cluster.add_budget(app)
    return cluster


def one_workload(rules: Callable[[App], Json]) -> Cluster:
    cluster = Cluster(1000)
    app = App("app", "shop", 500, 1024)
    app.rules = rules(app)
    for replica in range(20_000):
        cluster.add_pod(app, cluster.nodes[replica % len(cluster.nodes)])
    cluster.add_budget(app)
    return cluster


def one_on_each_node() -> Cluster:
    cluster = Cluster(5000)
    app = App("cache", "shop", 500, 1024)
    app.rules = anti_affinity(app, required=True)
    for node in cluster.nodes[:4000]:
        cluster.add_pod(app, node)
    return fill(cluster, lambda app: {})


def add_pending(cluster: Cluster, pods: int) -> Cluster:
    total = cluster.pods + pods
    while (left := total - cluster.pods) > 0:
        app = cluster.add_app()
        for _ in range(min(left, cluster.random.choice(REPLICAS))):
            cluster.add_pod(app, None)
    return cluster


def soft_rules() -> Cluster:
    def rules(app: App) -> Json:
        return anti_affinity(app, required=False) | spread(app, ZONE, "ScheduleAnyway")

    return fill(Cluster(5000), rules, namespace="shop")


def soft_affinity() -> Cluster:
    def rules(app: App) -> Json:
        terms = [{"weight": 50, "podAffinityTerm": {"labelSelector": app.selector, "topologyKey": ZONE}}]
        return {"affinity": {"podAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}}

    return fill(Cluster(5000), rules)


def pinned() -> Cluster:
    """Eight DaemonSets, and four pods with local volumes on each of half the nodes."""
    cluster = Cluster(5000)
    add_daemons(cluster, 8)
    for first in range(0, 2500, 10):
        for _ in range(4):
            app = cluster.add_app()
            app.owner_kind = "StatefulSet"
            for node in cluster.nodes[first : first + 10]:
                add_pod_with_volume(cluster, app, node, HOSTNAME)
    return fill(cluster, lambda app: {})


def cordoned() -> Cluster:
    cluster = plain(5000)
    for node in cluster.nodes[1:]:
        node.cordoned = True
    return cluster


def equally_full() -> Cluster:
    """Every node is nine tenths requested, so usage above the requests takes all of them over their line."""
    cluster = Cluster(300)
    for node in cluster.nodes:
        while node.millicores_requested < 900 * node.cores:
            app = cluster.add_app()
            app.millicores, app.mebibytes = 1000, 2048
            cluster.add_pod(app, node)
    return cluster


SHAPES = {
    "week": Shape(lambda: mixed(334), usage=0.3),
    "week-5000": Shape(lambda: mixed(5000), usage=0.3, step_seconds=3600),
    "mixed-5000": Shape(lambda: mixed(5000)),
    "flows-5000": Shape(lambda: mixed(5000), flows=100_000),
    "one-workload": Shape(lambda: one_workload(lambda app: {})),
    "one-workload-spread": Shape(lambda: one_workload(lambda app: spread(app, HOSTNAME))),
    "one-on-each-node": Shape(one_on_each_node),
    "all-pending": Shape(lambda: add_pending(Cluster(2000), 50_000)),
    "all-pending-5000": Shape(lambda: add_pending(Cluster(5000), 150_000)),
    "too-many-pending": Shape(lambda: add_pending(Cluster(500), 50_000)),
    "soft-rules": Shape(soft_rules),
    "soft-affinity": Shape(soft_affinity),
    "pinned": Shape(pinned),
    "hostname-spread": Shape(lambda: fill(Cluster(5000), lambda app: spread(app, HOSTNAME))),
    "cordoned": Shape(cordoned),
    "overloaded": Shape(equally_full, usage=1.2),
}
