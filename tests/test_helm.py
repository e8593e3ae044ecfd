"""The Helm chart in deploy/: it agrees with kustomize, keeps values as text, and installs a plimsoll that works."""

import contextlib
import json
import subprocess
from pathlib import Path
from typing import Any

import pytest
import yaml  # type: ignore[import]

from harness.api import Json, path_of
from harness.cluster import Cluster
from harness.objects import node, pod
from harness.plimsoll import Replica, manifests
from harness.programs import HOST, ROOT, find_program, free_port, output_of, plimsoll_program
from harness.waiting import DEADLINE_S, eventually

CHART = ROOT / "deploy"
ON: Json = {"enabled": True}
PROMETHEUS = {"url": "http://prometheus.invalid"}
EVERYTHING: Json = dict.fromkeys(("rebalance", "resize", "followLatency", "webhook", "monitoring"), ON)


class Helm:
    """Sees nothing of the user's: no environment, no caches, and only the kubeconfig that it is given."""

    def __init__(self, folder: Path) -> None:
        self.kubeconfig = folder / "no-kubeconfig"
        self._folder = folder

    def attempt(self, *words: str | Path, **values: Any) -> subprocess.CompletedProcess[str]:
        """With any values, the image is set too."""
        if values:
            file = self._folder / "values.json"
            file.write_text(json.dumps({"image": {"repository": "plimsoll"}, **values}))
            words = (*words, "--values", file)
        environment = {"HOME": str(self._folder), "KUBECONFIG": str(self.kubeconfig)}
        command = [find_program("helm"), *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=DEADLINE_S)

    def run(self, *words: str | Path, **values: Any) -> str:
        result = self.attempt(*words, **values)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def render(self, namespace: str = "plimsoll", **values: Any) -> list[Json]:
        text = self.run("template", "plimsoll", CHART, f"--namespace={namespace}", replicas=2, **values)
        return list(yaml.safe_load_all(text))


@pytest.fixture
def helm(tmp_path: Path) -> Helm:
    return Helm(tmp_path)


def one(kind: str, items: list[Json]) -> Json:
    [item] = [each for each in items if each["kind"] == kind]
    return item


def container_of(deployment: Json) -> Json:
    container: Json = deployment["spec"]["template"]["spec"]["containers"][0]
    return container


def writes(items: list[Json]) -> set[str]:
    rules = [rule for each in items for rule in each.get("rules", [])]
    rights = {f"{verb} {kind}" for rule in rules for verb in rule["verbs"] for kind in rule["resources"]}
    return {right for right in rights if right.split()[0] not in ("get", "list", "watch")}


def test_the_chart_is_clean_and_has_the_programs_version(helm: Helm) -> None:
    helm.run("lint", "--strict", CHART)
    helm.run("lint", "--strict", CHART, prometheus=PROMETHEUS, **EVERYTHING)
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] in output_of(plimsoll_program(), "--version").split()


def test_with_everything_on_it_is_what_kustomize_makes(helm: Helm) -> None:
    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items() if each not in ({}, [])}
        return [filled(each) for each in value] if isinstance(value, list) else value

    def by_name(items: list[Json]) -> dict[tuple[str, str], Json]:
        unlabelled = [filled({**each, "metadata": {**each["metadata"], "labels": {}}}) for each in items]
        return {(each["kind"], each["metadata"]["name"]): each for each in unlabelled}

    charted = by_name(helm.render(prometheus=PROMETHEUS, **EVERYTHING))
    container = container_of(charted["Deployment", "plimsoll"])
    container["args"].remove(f"--prometheus={PROMETHEUS['url']}")
    container["image"], _ = container["image"].split(":")
    kustomized = by_name(manifests("follow-latency", "rebalance", "resize", "monitoring"))
    del kustomized["Namespace", "plimsoll"]
    assert charted == kustomized


def test_by_default_it_only_schedules_and_each_feature_adds_only_its_own_rights(helm: Helm) -> None:
    plain = helm.render()
    assert container_of(one("Deployment", plain))["args"] == [
        "run",
        "--listen=0.0.0.0:8080",
        "--log-format=json",
    ]
    assert not {each["kind"] for each in plain} & {"MutatingWebhookConfiguration", "Secret", "PodMonitor"}
    assert writes(plain) == {
        *("create pods/binding", "patch pods/status", "delete pods", "create events"),
        *("patch persistentvolumeclaims", "patch persistentvolumes", "create leases", "update leases"),
    }
    additions: dict[str, set[str]] = {
        "rebalance": {"create pods/eviction", "patch pods", "patch nodes"},
        "resize": {"patch pods/resize", "patch pods"},
        "followLatency": {"patch pods/resize", "patch pods"},
        "webhook": {"patch secrets", "patch mutatingwebhookconfigurations"},
        "monitoring": set(),
    }
    for feature, added in additions.items():
        values: Json = {"prometheus": PROMETHEUS, feature: ON}
        assert writes(helm.render(**values)) == writes(plain) | added, feature


def test_values_stay_text_and_everything_follows_the_namespace(helm: Helm) -> None:
    text = "a: {{ .Release.Name }} \"b\" 'c' # namespace: plimsoll\n---\nkind: Pod\n"
    items = helm.render(
        "123",
        **{**EVERYTHING, "monitoring": {**ON, "labels": {"release": "true"}}},
        prometheus={**PROMETHEUS, "tokenSecret": {"name": "1e3"}},
        extraArgs=[text, "--prometheus-tenant=$(HOME)$$"],
        podAnnotations={"note": text},
        podLabels={"team": "null", "app.kubernetes.io/name": "other"},
        resources={"requests": {"memory": "1Gi"}},
    )
    deployment = one("Deployment", items)
    container = container_of(deployment)
    assert container["args"][-2:] == [text, "--prometheus-tenant=$$(HOME)$$$$"]
    assert container["env"][0]["valueFrom"] == {"secretKeyRef": {"name": "1e3", "key": "token"}}
    assert container["resources"] == {"requests": {"cpu": "100m", "memory": "1Gi"}}
    assert deployment["spec"]["template"]["metadata"] == {
        "annotations": {"note": text},
        "labels": {"team": "null", "app.kubernetes.io/name": "plimsoll"},
    }
    assert one("PodMonitor", items)["metadata"]["labels"]["release"] == "true"
    [webhook] = one("MutatingWebhookConfiguration", items)["webhooks"]
    assert webhook["namespaceSelector"]["matchExpressions"][0]["values"] == ["123"]
    holders = [each["metadata"] for each in items] + [s for each in items for s in each.get("subjects", [])]
    holders.append(webhook["clientConfig"]["service"])
    assert {each["namespace"] for each in holders if "namespace" in each} == {"123"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {}}, "set image.repository"),
        ({"resize": ON}, "resize.enabled needs prometheus.url"),
        ({"rebalance": {"enabled": "false"}}, "boolean"),
        ({"namespace": ["shop"]}, "namespace"),
        ({"extraArgs": ["--scheduler-name=other"]}, "may not hold --scheduler-name"),
    ],
    ids=["no image", "no usage to resize by", "a quoted false", "a misspelt limit", "another name"],
)
def test_bad_values_are_refused(helm: Helm, values: Json, message: str) -> None:
    result = helm.attempt("template", "plimsoll", CHART, **values)
    assert result.returncode != 0 and message in result.stderr


def test_it_installs_schedules_upgrades_and_uninstalls(cluster: Cluster, helm: Helm, tmp_path: Path) -> None:
    home = "ops"
    api, plane = cluster.api, cluster.control_plane
    helm.kubeconfig = plane.kubeconfig
    release = ["plimsoll", str(CHART), f"--namespace={home}"]

    def schedules(name: str) -> None:
        """No container runs here, so run the Deployment's arguments under its ServiceAccount."""
        deployment = api.get("Deployment", "plimsoll", home)
        account = path_of(
            "ServiceAccount", deployment["spec"]["template"]["spec"]["serviceAccountName"], home
        )
        token = api.call("POST", f"{account}/token", {"spec": {}})["status"]["token"]
        kubeconfig = plane.write_kubeconfig(tmp_path / "kubeconfig", token, plane.port)
        args = [
            f"{arg.split('=')[0]}={HOST}:{free_port()}" if "=0.0.0.0:" in arg else arg
            for arg in container_of(deployment)["args"]
        ]
        command = [plimsoll_program(), *args, f"--kubeconfig={kubeconfig}", f"--home-namespace={home}"]
        with contextlib.ExitStack() as stack:
            replica = Replica(command, tmp_path / f"{name}.log", listens=False)
            stack.callback(lambda: print(replica.log()))
            stack.callback(replica.kill)
            cluster.create(pod(name))
            assert cluster.wait_bound(name) == "a"
            if any(arg.startswith("--webhook") for arg in args):
                eventually(lambda: trust()[1], "the caBundle")
            assert replica.terminate() == 0
            assert "forbidden" not in replica.log().lower()

    def trust() -> tuple[Json | None, str | None]:
        [webhook] = api.get("MutatingWebhookConfiguration", "plimsoll")["webhooks"]
        return api.get("Secret", "plimsoll-webhook", home).get("data"), webhook["clientConfig"].get(
            "caBundle"
        )

    cluster.create(node("a"))
    cluster.namespace(home, {"pod-security.kubernetes.io/enforce": "restricted"})
    assert f"plimsoll undo --home-namespace {home}" in helm.run("install", *release, replicas=1)
    eventually(cluster.pods, "its own pod to be admitted")
    schedules("first")

    helm.run("upgrade", *release, rebalance=ON, webhook=ON, namespaces=["default"])
    schedules("second")

    trusted = trust()
    helm.run("upgrade", *release, webhook=ON)
    assert trust() == trusted
    assert not api.find("ClusterRole", "plimsoll-rebalance")

    made = list(yaml.safe_load_all(helm.run("get", "manifest", "plimsoll", f"--namespace={home}")))
    helm.run("uninstall", "plimsoll", f"--namespace={home}")
    for item in made:
        assert not api.find(item["kind"], item["metadata"]["name"], home), item["kind"]
