"""`run --policy aco-drl`: its queues and pools, and its migration."""

from harness.cluster import Cluster
from harness.facts import node_of
from harness.moves import StartPrometheus, quickly, wait_for_controllers, wait_tidy
from harness.objects import deployment, node, pod
from harness.plimsoll import Plimsoll
from harness.prometheus import Usage
from harness.waiting import eventually

SPEED = "plimsoll.io/speed"


def timing(duration: str, deadline: str) -> dict[str, str]:
    return {"plimsoll.io/expected-duration": duration, "plimsoll.io/deadline": deadline}


def test_the_short_queue_goes_first_and_the_long_task_gets_the_faster_node(cluster: Cluster, plimsoll: Plimsoll) -> None:
    """There is room for two of the three tasks. By name or by age, a-relaxed would be first."""
    cluster.create(node("busy", "2"), node("idle", "1", labels={SPEED: "0.5"}))
    cluster.place(deployment("resident", 1, "1"), "busy")
    cluster.create(
        pod("a-relaxed", "1", annotations=timing("10m", "9h")),
        pod("b-soon", "1", annotations=timing("10m", "2h")),
        pod("c-urgent", "1", annotations=timing("1m", "20m")),
    )

    replica = plimsoll.run("--policy", "aco-drl")

    assert cluster.wait_bound("c-urgent") == "idle"
    assert cluster.wait_bound("b-soon") == "busy"
    assert "insufficient cpu" in cluster.wait_unschedulable("a-relaxed")
    assert "has no saved model" in replica.log()


def test_a_task_takes_an_idle_node_and_a_service_a_busy_one(cluster: Cluster, plimsoll: Plimsoll) -> None:
    cluster.create(node("busy", labels={SPEED: "4"}), node("idle"))
    cluster.place(deployment("resident"), "busy")
    plimsoll.run("--policy", "aco-drl")

    cluster.create(pod("service"))
    assert cluster.wait_bound("service") == "busy"
    cluster.create(pod("task", annotations=timing("10m", "1h")))
    assert cluster.wait_bound("task") == "idle"


def test_a_pod_leaves_an_overloaded_node_and_the_empty_node_stays_empty(
    cluster: Cluster, plimsoll: Plimsoll, prometheus: StartPrometheus
) -> None:
    cluster.create(node("hot", "4"), node("cool", "4"), node("empty", "4"))
    [large] = cluster.place(deployment("large"), "hot")
    [small] = cluster.place(deployment("small"), "hot")
    [quiet] = cluster.place(deployment("quiet"), "cool")
    wait_for_controllers(cluster)
    server = prometheus(
        [
            Usage(large, lambda at: 3.3, 2e9, from_days_ago=1),
            Usage(small, lambda at: 1.0, 1e8, from_days_ago=1),
            Usage(quiet, lambda at: 0.5, 1e8, from_days_ago=1),
        ]
    )

    replica = plimsoll.run(*quickly("--policy", "aco-drl", "--rebalance", "--prometheus", server.url))
    replica.wait_log("hot is forecast to run out of CPU")
    eventually(lambda: [node_of(each) for each in cluster.pods("small")] == ["cool"], "small to move")
    wait_tidy(cluster)

    assert [node_of(each) for each in cluster.pods("large")] == ["hot"]
