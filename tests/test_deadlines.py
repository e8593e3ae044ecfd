"""Jobs with deadlines, and annotations that are malformed."""

import json
import subprocess
from pathlib import Path

from harness.api import Json
from harness.cluster import Cluster
from harness.facts import name_of, node_of
from harness.objects import Strings, node, pod, resource
from harness.plimsoll import Plimsoll
from harness.programs import plimsoll_program
from harness.waiting import eventually

DEADLINE = "plimsoll.io/deadline"
DURATION = "plimsoll.io/expected-duration"


def start_job(cluster: Cluster, name: str, annotations: Strings) -> str:
    """Returns the name of its pod, which takes one core."""
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name, "1", restartPolicy="Never")["spec"]}
    spec: Json = {"template": template, "backoffLimit": 0}
    cluster.create(resource("Job", name, metadata={"annotations": dict(annotations)}, spec=spec))
    return name_of(eventually(lambda: cluster.pods(name), f"the pod of {name}")[0])


def test_jobs_start_by_deadline_and_a_hopeless_one_comes_last(cluster: Cluster, plimsoll: Plimsoll) -> None:
    pods = {
        name: start_job(cluster, name, {DEADLINE: deadline, DURATION: "10m"})
        for name, deadline in [("hopeless", "5m"), ("later", "3h"), ("sooner", "30m")]
    }
    cluster.create(node("node-0", cpu="1"))
    plimsoll.run()
    assert cluster.wait_bound(pods["sooner"]) == "node-0"
    for number, name in enumerate(["later", "hopeless"], 1):
        cluster.wait_unschedulable(pods["hopeless"])
        cluster.create(node(f"node-{number}", cpu="1"))
        assert cluster.wait_bound(pods[name]) == f"node-{number}"


def test_a_malformed_annotation_gives_one_event_and_stops_nothing(cluster: Cluster, plimsoll: Plimsoll) -> None:
    cluster.create(node("a"))
    first = plimsoll.run()
    first.wait_ready()
    cluster.create(pod("odd", annotations={DEADLINE: "9" * 100_000, "plimsoll.io/cpu-bounds": "2-1"}))
    names = ["odd", start_job(cluster, "owned", {DURATION: "-5m"})]
    for name in names:
        assert cluster.wait_bound(name) == "a"
        eventually(lambda: cluster.events(name, "InvalidAnnotation"), f"the event on {name}")

    assert first.terminate() == 0
    plimsoll.run().wait_ready()
    cluster.create(pod("last", annotations={DEADLINE: "soon"}))
    eventually(lambda: cluster.events("last", "InvalidAnnotation"), "the event on a later pod")
    [own], [owners] = (cluster.events(name, "InvalidAnnotation") for name in names)
    assert own["type"] == "Warning" and DEADLINE in own["message"] and "cpu-bounds" in own["message"]
    assert f'{DURATION} is ignored: "-5m"' in owners["message"]
    assert all(map(node_of, cluster.pods()))


def test_a_snapshot_keeps_what_a_plan_needs_to_foresee_a_miss(
    cluster: Cluster, plimsoll: Plimsoll, tmp_path: Path
) -> None:
    def output_of(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([plimsoll_program(), *arguments], capture_output=True, text=True, check=True)

    cluster.create(node("a", labels={"plimsoll.io/speed": "0.5"}))
    start_job(cluster, "late", {DEADLINE: "1h", DURATION: "3h", "plimsoll.io/latency-target": "fast"})
    output_of("snapshot", "--kubeconfig", plimsoll.kubeconfig(), "--output", tmp_path / "saved")
    planned = output_of("plan", "--cluster", tmp_path / "saved", "-o", "json")
    [action] = json.loads(planned.stdout)["actions"]
    assert action["reason"] == "it is pending, and will miss its deadline by about 5h"
    assert "Job default/late: plimsoll.io/latency-target is ignored" in planned.stderr
