"""The manifests in deploy/: the API server accepts them, their rights stay apart, and their alerts fire."""

import json
from pathlib import Path

import pytest

from harness.api import Json
from harness.cluster import Cluster
from harness.control_plane import HOME_NAMESPACE
from harness.facts import node_of
from harness.objects import node
from harness.plimsoll import Plimsoll, manifests
from harness.programs import HOST, ROOT, find_program, free_port, output_of, plimsoll_program
from harness.waiting import eventually


def test_the_replicas_are_admitted_and_kube_scheduler_parts_them(cluster: Cluster) -> None:
    linux = {"kubernetes.io/os": "linux"}
    cluster.create(node("roomy", "64", "256Gi", labels=linux), node("tight", "200m", "300Mi", labels=linux))
    kubectl = [find_program("kubectl"), f"--kubeconfig={cluster.control_plane.kubeconfig}"]
    output_of(*kubectl, "apply", "--validate=strict", "--warnings-as-errors", "-k", ROOT / "deploy/base")
    cluster.control_plane.start_scheduler()
    eventually(lambda: sorted(map(node_of, cluster.pods())) == ["roomy", "tight"], "a replica on each node")


def test_the_program_accepts_the_shipped_flags(cluster: Cluster, plimsoll: Plimsoll) -> None:
    [shipped] = [each for each in manifests("rebalance", "resize") if each["kind"] == "Deployment"]
    command, *flags = shipped["spec"]["template"]["spec"]["containers"][0]["args"]
    assert command == "run" and {"--rebalance", "--resize"} <= set(flags)
    on_loopback = [
        flag.split("0.0.0.0:")[0] + f"{HOST}:{free_port()}" if "0.0.0.0:" in flag else flag for flag in flags
    ]
    plimsoll.run(*on_loopback, f"--prometheus=http://{HOST}:{free_port()}", listens=False)
    eventually(lambda: cluster.api.find("Lease", "plimsoll", HOME_NAMESPACE), "plimsoll to take its Lease")


@pytest.mark.parametrize(
    ("components", "added"),
    [
        ((), set()),
        (("rebalance",), {"pods/eviction", "pods", "nodes"}),
        (("resize",), {"pods/resize", "pods"}),
        (("follow-latency",), {"pods/resize", "pods"}),
    ],
    ids=["base", "rebalance", "resize", "follow-latency"],
)
def test_each_component_adds_only_its_own_rights(components: tuple[str, ...], added: set[str]) -> None:
    rules = [
        rule for each in manifests(*components) if each["kind"] == "ClusterRole" for rule in each["rules"]
    ]
    changed = {
        resource
        for rule in rules
        if set(rule["verbs"]) - {"list", "watch", "delete"} and "resourceNames" not in rule
        for resource in rule["resources"]
    }
    assert (
        changed
        == {"pods/binding", "pods/status", "persistentvolumeclaims", "persistentvolumes", "events"} | added
    )


def test_the_alerts_fire_for_a_waiting_pod_and_for_no_leader(tmp_path: Path) -> None:
    [shipped] = [each for each in manifests("monitoring") if each["kind"] == "PrometheusRule"]

    def case(metric: str, leader: str, standby: str, firing: str) -> Json:
        series = [
            {"series": f'{metric}{{pod="{name}"}}', "values": values}
            for name, values in (("a", leader), ("b", standby))
        ]
        alert = "PlimsollHasNoLeader" if "leader" in metric else "PlimsollPodPendingTooLong"
        count = f'count(ALERTS{{alertname="{alert}",alertstate="firing"}}) or vector(0)'
        expected = {
            "expr": count,
            "eval_time": "10m",
            "exp_samples": [{"labels": "{}", "value": int(firing == "fires")}],
        }
        return {"interval": "1m", "input_series": series, "promql_expr_test": [expected]}

    cases = [
        case("plimsoll_oldest_pending_seconds", "601x10", "0x10", "fires"),
        case("plimsoll_oldest_pending_seconds", "600x10", "0x10", "quiet"),
        case("plimsoll_leader", "1 1 1 0x7", "0x10", "fires"),
        case("plimsoll_leader", "1 stale", "0 stale", "fires"),
        case("plimsoll_leader", "1x7 0 0 0", "0x9 1", "quiet"),
    ]
    (tmp_path / "rules.json").write_text(json.dumps(shipped["spec"]))
    (tmp_path / "cases.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": cases}))
    output_of(find_program("promtool"), "check", "rules", tmp_path / "rules.json")
    output_of(find_program("promtool"), "test", "rules", tmp_path / "cases.json")


def test_the_sweep_job_is_admitted_and_its_pods_shards_merge(cluster: Cluster, tmp_path: Path) -> None:
    manifest = ROOT / "examples/sweep-job.yaml"
    kubectl = [find_program("kubectl"), f"--kubeconfig={cluster.control_plane.kubeconfig}"]
    output_of(*kubectl, "apply", "--validate=strict", "--warnings-as-errors", "-f", manifest)
    eventually(lambda: len(cluster.pods()) == 8, "a pod for each shard")
    for pod in cluster.pods():
        [container] = pod["spec"]["containers"]
        assert "JOB_COMPLETION_INDEX" in [variable["name"] for variable in container["env"]]
        index = pod["metadata"]["annotations"]["batch.kubernetes.io/job-completion-index"]
        scenario = str(ROOT / "examples/batch.yaml")
        words = [
            word.replace("$(JOB_COMPLETION_INDEX)", index).replace("/sweep/scenario.yaml", scenario)
            for word in container["args"]
        ]
        (tmp_path / f"{index}.json").write_text(output_of(plimsoll_program(), *words, "--duration=5m"))
    shards = tmp_path.glob("*.json")
    merged = json.loads(output_of(plimsoll_program(), "simulate", "--merge", *shards, "-o", "json"))
    assert [run["seed"] for run in merged["results"][0]["runs"]] == list(range(1, 201))
