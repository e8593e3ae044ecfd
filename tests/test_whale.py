"""`run --policy whale` and its baseline, on nodes that offer GPUs and their memory."""

from collections import Counter

from harness.api import Json
from harness.cluster import Cluster
from harness.objects import deployment, node, pod
from harness.plimsoll import Plimsoll

GPU = "nvidia.com/gpu"
GPU_MEMORY = "nvidia.com/gpumem"


def gpu_node(name: str, gpus: int, mebibytes: int) -> Json:
    return node(name, allocatable={GPU: str(gpus), GPU_MEMORY: str(mebibytes)})


def request(name: str) -> Json:
    return pod(name, limits={GPU: "1", GPU_MEMORY: "2048"})


def test_empty_nodes_come_first_and_a_request_waits_for_gpu_memory(cluster: Cluster, plimsoll: Plimsoll) -> None:
    cluster.create(node("a"), gpu_node("b", 8, 4096), gpu_node("c", 1, 16384), gpu_node("d", 8, 4096))
    plimsoll.run("--policy", "whale")
    for name, empty in (("first", "b"), ("second", "c"), ("third", "d")):
        cluster.create(request(name))
        assert cluster.wait_bound(name) == empty
    cluster.create(request("fourth"), request("fifth"))
    assert {cluster.wait_bound("fourth"), cluster.wait_bound("fifth")} == {"b", "d"}, "c has no GPU left"

    cluster.create(request("sixth"))
    assert f"insufficient {GPU_MEMORY}" in cluster.wait_unschedulable("sixth")
    cluster.delete(cluster.pod("third"))
    assert cluster.wait_bound("sixth") == "d"


def test_dwocp_gathers_a_batch_on_one_node(cluster: Cluster, plimsoll: Plimsoll) -> None:
    names = [f"request-{number}" for number in range(6)]
    cluster.create(*(gpu_node(name, 8, 16384) for name in "abc"), *map(request, names))
    plimsoll.run("--policy", "whale", "--policy-option", "hybrid=0", "--policy-option", "proposed=0")
    assert len({cluster.wait_bound(name) for name in names}) == 1


def test_swarm_evens_out_the_number_of_pods(cluster: Cluster, plimsoll: Plimsoll) -> None:
    cluster.create(node("a"), node("b"))
    cluster.place(deployment("small", 5), "a", "a", "a", "a", "b")
    plimsoll.run("--policy", "swarm")
    chosen: Counter[str] = Counter()
    for number in range(5):
        cluster.create(pod(f"new-{number}", "500m"))
        chosen[cluster.wait_bound(f"new-{number}")] += 1
    assert chosen == {"a": 1, "b": 4}
