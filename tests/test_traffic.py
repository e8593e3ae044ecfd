"""Flows from a real Prometheus, a file and an annotation, in `plan`, `snapshot`, `simulate` and `run`."""

import json
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest

from harness.api import Json
from harness.cluster import Cluster
from harness.moves import quickly
from harness.objects import deployment, node, service
from harness.plimsoll import Plimsoll
from harness.programs import plimsoll_program
from harness.prometheus import Counter, Prometheus
from harness.waiting import DEADLINE_S, eventually

Start = Callable[[Iterable[Counter]], Prometheus]


def istio(metric: str, rate: float, to: str = "cart", stopped: int = 0, **labels: str) -> Counter:
    ends = {"source_workload": "web", "destination_workload": to}
    spaces = {f"{end}_namespace": "default" for end in ends}
    all_labels = {**ends, **spaces, "reporter": "source", "cluster": "istio", **labels}
    return Counter(f"istio_{metric}", all_labels, rate, stopped)


def linkerd(metric: str, rate: float, **labels: str) -> Counter:
    ends = {"namespace": "default", "deployment": "web", "dst_namespace": "default", "dst_deployment": "cart"}
    side = {"direction": "outbound", "peer": "dst"}
    return Counter(f"tcp_{metric}_bytes_total", {**ends, **side, "cluster": "linkerd", **labels}, rate)


def packets(tool: str, rate: float, source: str, to: str, **labels: str) -> Counter:
    ends = {"k8s_src_owner_name": source, "k8s_dst_owner_name": to}
    spaces = {"k8s_src_namespace": "default", "k8s_dst_namespace": "default"}
    return Counter(f"{tool}_network_flow_bytes_total", {**ends, **spaces, "cluster": tool, **labels}, rate)


# Each reporter is in a "cluster" of its own, where web and cart exchange this many bytes a second.
TOTALS = {"istio": 1500, "linkerd": 700, "beyla": 90, "obi": 40}
COUNTERS = [
    istio("request_bytes_sum", 100),
    istio("request_bytes_sum", 100, reporter="destination"),
    istio("response_bytes_sum", 200),
    istio("tcp_sent_bytes_total", 400),
    istio("tcp_received_bytes_total", 800),
    istio("request_bytes_sum", 5, to="gone"),
    istio("request_bytes_sum", 5, to="unknown"),
    istio("request_bytes_sum", 5000, to="stale", stopped=25),
    linkerd("write", 300),
    linkerd("read", 400),
    linkerd("read", 300, peer="src"),
    linkerd("read", 300, direction="inbound"),
    *(packets("beyla", 30, "web", "cart", direction="request", instance=each) for each in "ab"),
    *(packets("beyla", 60, "cart", "web", direction="response", instance=each) for each in "ab"),
    packets("obi", 40, "web", "cart"),
]


def command(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    words = [plimsoll_program(), *map(str, arguments)]
    result = subprocess.run(words, capture_output=True, text=True, timeout=DEADLINE_S)
    assert result.returncode == 0, result.stderr
    return result


def traffic_of(*flags: str | Path) -> Json:
    return dict(json.loads(command("plan", "--max-moves=0", "-o", "json", *flags).stdout)["traffic"])


def test_each_reporter_counts_once_and_needs_no_usage(
    cluster: Cluster, plimsoll: Plimsoll, prometheus: Start, tmp_path: Path
) -> None:
    cluster.create(node("a", zone="a"), node("b", zone="b"), service("cart"))
    cluster.place(deployment("web", 2), "a", "b")
    cluster.place(deployment("cart", 2), "a", "b")
    live = [f"--kubeconfig={plimsoll.kubeconfig()}", f"--prometheus={prometheus(COUNTERS).url}"]

    traffic = traffic_of(*live)
    assert traffic["bytesPerSecond"] == pytest.approx(TOTALS["istio"]), "the first reporter alone"
    assert traffic["before"]["crossZoneBytesPerSecond"] == pytest.approx(TOTALS["istio"] / 2)
    assert traffic["unknownWorkloads"] == ["default/gone"]
    assert [each["services"] for each in traffic["routingAdvice"]] == [["default/cart"]]
    for name, total in TOTALS.items():
        traffic = traffic_of(*live, f'--prometheus-selector=cluster="{name}"')
        assert (traffic["flows"], traffic["bytesPerSecond"]) == (1, pytest.approx(total)), name

    own = traffic_of(*live, "--prometheus-traffic-query=rate(istio_request_bytes_sum{$filter}[$range])")
    assert (own["bytesPerSecond"], own["unknownWorkloads"]) == (pytest.approx(200), ["default/gone"])
    for query, reason in [("rate(", "parse error"), ("tcp_read_bytes_total", "no recent series")]:
        failed = command("plan", *live, "--goal=traffic", f"--prometheus-traffic-query={query}")
        assert reason in failed.stderr and "no flows" in failed.stdout

    saved = tmp_path / "saved"
    assert f"--traffic {saved}/traffic.csv" in command("snapshot", "-o", saved, *live).stdout
    files: list[str | Path] = ["--cluster", saved, "--traffic", saved / "traffic.csv"]
    assert traffic_of(*files)["routingAdvice"][0]["saving"]["hourlyPrice"] == pytest.approx(
        750 * 3600e-9 * 0.02
    )
    assert "such as default/gone" in command("simulate", *files, "--duration=10m").stdout

    cluster.api.apply(service("cart", trafficDistribution="PreferClose"))
    assert traffic_of(*live)["before"]["crossZoneBytesPerSecond"] == 0


def test_only_what_could_be_a_name_is_saved(
    cluster: Cluster, plimsoll: Plimsoll, prometheus: Start, tmp_path: Path
) -> None:
    cluster.create(node("a"))
    server = prometheus(istio("request_bytes_sum", 5, to=name) for name in ("cart", "a,b", "=1+1"))
    command("snapshot", "-o", tmp_path / "saved", f"--kubeconfig={plimsoll.kubeconfig()}", f"--prometheus={server.url}")
    [row] = (tmp_path / "saved/traffic.csv").read_text().splitlines()[1:]
    assert row.startswith("default/web,default/cart,")


def depending(name: str, annotation: str) -> Json:
    workload = deployment(name)
    workload["metadata"]["annotations"] = {"plimsoll.io/depends-on": annotation}
    return workload


def test_new_pods_join_their_peers(cluster: Cluster, plimsoll: Plimsoll, prometheus: Start) -> None:
    """Without flows, every newcomer would go to a, where it fits most tightly."""
    cluster.create(*(node(name, zone=name) for name in "abc"))
    cluster.place(deployment("large", 1, "3"), "a")
    cluster.place(deployment("cart"), "b")
    cluster.place(deployment("db"), "c")
    cluster.place(depending("typo", "db=fast"), "a")
    url = prometheus([istio("request_bytes_sum", 1e6)]).url
    plimsoll.run("--goal=traffic", "--prometheus", url).wait_log("plimsoll.io/depends-on is ignored")
    cluster.create(deployment("web"), depending("report", "db"), depending("careless", "db;cart"))
    for app, expected in {"web": "b", "report": "c", "careless": "a"}.items():
        assert cluster.wait_ready(app)[0]["spec"]["nodeName"] == expected, app


def test_a_file_of_flows_moves_a_pod(cluster: Cluster, plimsoll: Plimsoll, tmp_path: Path) -> None:
    cluster.create(node("a", zone="a"), node("b", zone="b"))
    for app, where in {"web": "a", "cart": "b"}.items():
        cluster.place(deployment(app), where)
        cluster.place(deployment(f"large-{where}", 1, "3"), where)
    (tmp_path / "flows.csv").write_text("source,destination,bytes_per_second\ndefault/web,default/cart,1M\n")
    plimsoll.run(*quickly("--rebalance"), "--goal=traffic", f"--traffic={tmp_path / 'flows.csv'}")

    def together() -> bool:
        pods = cluster.pods("web") + cluster.pods("cart")
        return len(pods) == 2 and len({each["spec"].get("nodeName") for each in pods}) == 1

    eventually(together, "web and cart to share a node")
