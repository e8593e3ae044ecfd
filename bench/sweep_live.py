"""Times the commands that need an API server, on the end-to-end tests' control plane."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from harness.api import Json, path_of
from harness.control_plane import ControlPlane
from harness.facts import node_of
from harness.objects import node, pod, resource
from timing import Timing, measure

LIVE_COMMANDS = ("run", "snapshot", "plan", "undo")
NODES = 5
PODS_FOR_EACH_NODE = 4


def for_each(action: Callable[[Json], object], items: Iterable[Json]) -> None:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(action, items))


def time_live(program: str, scales: Iterable[int], results: Path, cap_s: float) -> Iterator[tuple[str, Timing]]:
    """The cluster grows from scale to scale, and each has all of its pods pending."""
    with tempfile.TemporaryDirectory() as folder, closing(ControlPlane(Path(folder))) as plane:
        plane.start()
        api = plane.api
        api.create(resource("ServiceAccount", "default"))

        def all_bound(last: str) -> bool:
            # A list takes the server's time from the scheduler, so one late pod is looked at first.
            pending = f"{path_of('Pod')}?fieldSelector=spec.nodeName=&limit=1"
            return bool(node_of(api.get("Pod", last))) and not api.call("GET", pending)["items"]

        for scale in scales:
            for_each(lambda each: api.delete(each, at_once=True), api.items("Pod"))
            nodes = [node(f"node-{number}") for number in range(NODES * scale)]
            for_each(api.apply, nodes)
            names = [f"pod-{number:04}" for number in range(PODS_FOR_EACH_NODE * len(nodes))]
            for_each(api.create, (pod(name, "500m") for name in names))

            def timed(command: str, *flags: str, done: Callable[[], bool] | None = None) -> tuple[str, Timing]:
                words = [program, command, "--kubeconfig", str(plane.kubeconfig), *flags]
                return command, measure(words, results / f"live-{command}-{scale}.out", cap_s, done)

            yield timed("run", done=lambda: all_bound(names[-1]))
            yield timed("snapshot", "--output", f"{folder}/snapshot-{scale}")
            yield timed("plan")
            note = {"plimsoll.io/cordoned": f"v1 plimsoll {time.time():.0f}"}
            cordon = {"metadata": {"annotations": note}, "spec": {"unschedulable": True}}
            for_each(lambda each: api.patch(each, cordon), nodes)
            yield timed("undo")
