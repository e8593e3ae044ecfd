"""`run --follow-latency` on histograms from a real Prometheus."""

from collections.abc import Callable, Iterable, Iterator

from harness.api import Json
from harness.cluster import Cluster
from harness.facts import annotations_of, name_of, quantity
from harness.moves import SEVERAL_PLANS_S, disruptions, quickly, set_paused, wait_for_controllers
from harness.objects import deployment, node
from harness.plimsoll import Plimsoll
from harness.prometheus import Counter, Prometheus, Usage
from harness.waiting import eventually, throughout

TARGET = {"plimsoll.io/latency-target": "200ms"}
ISTIO = "istio_request_duration_milliseconds"
OPEN_TELEMETRY = "http_server_request_duration_seconds"
Start = Callable[[Iterable[Usage | Counter]], Prometheus]


def histogram(
    name: str, p95: float, labels: dict[str, str], per_second: float = 10, to_minutes_ago: int = 0
) -> Iterator[Counter]:
    for bound, share in ((p95 / 2, 0.5), (p95, 0.95), (p95 * 50, 1), ("+Inf", 1)):
        yield Counter(f"{name}_bucket", {**labels, "le": str(bound)}, share * per_second, to_minutes_ago)


def scraped(pod: Json, **labels: str) -> dict[str, str]:
    return {"namespace": "default", "pod": name_of(pod), **labels}


def usage(pods: Iterable[Json]) -> list[Usage]:
    return [Usage(each, 0.1, 1e8, from_days_ago=0.1) for each in pods]


def millicores(cluster: Cluster, pod: Json) -> int:
    resources = cluster.pod(name_of(pod))["spec"]["containers"][0]["resources"]
    return round(1000 * quantity(resources["requests"]["cpu"]))


def test_cpu_shifts_on_a_full_node_after_the_cut_is_applied_and_undo_takes_it_back(
    cluster: Cluster, plimsoll: Plimsoll, prometheus: Start
) -> None:
    cluster.create(node("full", "3"))
    on_the_owner = deployment("easy", 1, "2")
    on_the_owner["metadata"]["annotations"] = TARGET
    [easy] = cluster.place(on_the_owner, "full")
    bounded = {**TARGET, "plimsoll.io/cpu-bounds": "250m-1400m"}
    [slow] = cluster.place(deployment("slow", 1, "1", annotations=bounded), "full")
    wait_for_controllers(cluster)
    server = prometheus(
        [
            *usage([easy, slow]),
            *histogram(ISTIO, 900, scraped(slow, reporter="destination")),
            *histogram(ISTIO, 20, scraped(easy, reporter="destination")),
        ]
    )
    flags = quickly("--follow-latency", "--prometheus", server.url)

    rehearsal = plimsoll.run(*flags, "--dry-run")
    rehearsal.wait_log(f"dry run: would shift the CPU of default/{name_of(slow)} from 1 to 1400m")
    rehearsal.kill()
    set_paused(cluster, True)
    replica = plimsoll.run(*flags)
    replica.wait_log("usage is fresh")
    throughout(lambda: not disruptions(plimsoll), "nothing to be written", SEVERAL_PLANS_S)

    unapplied = cluster.kubelet.hold("resize")
    set_paused(cluster, False)
    eventually(lambda: millicores(cluster, easy) == 1600, "the cut")
    throughout(lambda: millicores(cluster, slow) == 1000, "growth to wait for its room", 2 * SEVERAL_PLANS_S)
    unapplied.release()
    eventually(lambda: millicores(cluster, slow) == 1400, "the growth")
    assert replica.metrics()["plimsoll_pods_over_latency_target"] == 1
    replica.kill()
    notes = {"plimsoll.io/original-requests", "plimsoll.io/loan-baseline"}
    assert sum(notes <= annotations_of(each).keys() for each in cluster.pods()) == 2

    assert plimsoll.undo().returncode == 0
    assert (millicores(cluster, easy), millicores(cluster, slow)) == (2000, 1000)
    assert not any(notes & annotations_of(each).keys() for each in cluster.pods())
    assert not cluster.watcher.removed()


def test_each_kind_of_histogram_is_read_once_and_a_pod_without_a_fresh_one_is_left_alone(
    cluster: Cluster, plimsoll: Plimsoll, prometheus: Start
) -> None:
    cluster.create(node("roomy", "64", "64Gi"))

    def place(name: str, metric: str = "", **options: str) -> Json:
        notes = {**TARGET, **({"plimsoll.io/latency-metric": metric} if metric else {})}
        workload = deployment(name, 1, "1", annotations=notes)
        workload["spec"]["template"]["spec"].update(options)
        return cluster.place(workload, "roomy")[0]

    read = istio, linkerd, beyla, own = [
        *map(place, ("istio", "linkerd", "beyla")),
        place("own", "own_ms_bucket"),
    ]
    alone = collector, stale, quiet, hostile, foreign = [
        *map(place, ("collector", "stale", "quiet")),
        place("hostile", 'x"} or vector(9) #'),
        place("foreign", schedulerName="default-scheduler"),
    ]
    wait_for_controllers(cluster)
    collected = scraped(collector, k8s_namespace_name="default", k8s_pod_name=name_of(beyla))
    server = prometheus(
        [
            *usage(read + alone),
            *histogram(ISTIO, 300, scraped(istio, reporter="destination")),
            *histogram(ISTIO, 9000, scraped(istio, reporter="source")),
            *histogram("response_latency_ms", 300, scraped(linkerd, direction="inbound")),
            *histogram("response_latency_ms", 9000, scraped(linkerd, direction="outbound")),
            *histogram(OPEN_TELEMETRY, 0.3, collected),
            *histogram("own_ms", 300, scraped(own)),
            *histogram(OPEN_TELEMETRY, 9, scraped(own)),
            *histogram(OPEN_TELEMETRY, 9, scraped(stale), to_minutes_ago=12),
            *histogram(OPEN_TELEMETRY, 9, scraped(quiet), per_second=0.01),
            *histogram(OPEN_TELEMETRY, 9, scraped(foreign)),
        ]
    )
    replica = plimsoll.run(*quickly("--follow-latency", "--prometheus", server.url))

    def sizes() -> list[int]:
        return [millicores(cluster, each) for each in read + alone]

    # A latency of 1.5 times the target asks for 28.4% more.
    expected = [1285] * len(read) + [1000] * len(alone)
    eventually(lambda: sizes() == expected, "one step for each pod that was measured")
    throughout(lambda: sizes() == expected, "no second step on the same samples", 2 * SEVERAL_PLANS_S)
    replica.wait_log("pods of default/collector and 3 more have no recent latency")
    replica.wait_log("default/foreign does not follow its latency target: it has another scheduler")
    assert name_of(hostile) not in {each["objectRef"]["name"] for each in disruptions(plimsoll)}
