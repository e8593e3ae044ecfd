"""plan, explain and snapshot, straight from a kubeconfig and under the shipped read-only role."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
import yaml  # type: ignore[import]

from harness.api import Json, path_to
from harness.cluster import Cluster
from harness.objects import budget, container, deployment, node, pod, resource
from harness.programs import ROOT, find_program, output_of, plimsoll_program
from harness.waiting import DEADLINE_S, eventually

SECRET = "hunter2"


class Reader:
    """A service account with the read-only role, and a kubeconfig whose entries a test may edit."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._api = cluster.api
        self._file = folder / "kubeconfig"
        account = self._api.apply(resource("ServiceAccount", "reader", "default"))
        self.token = self._api.call("POST", f"{path_to(account)}/token", {"spec": {}})["status"]["token"]
        plane = cluster.control_plane
        self._config = json.loads(plane.write_kubeconfig(self._file, self.token, plane.port).read_text())
        self.user: Json = self._config["users"][0]["user"]
        self.context: Json = self._config["contexts"][0]["context"]
        self.server: Json = self._config["clusters"][0]["cluster"]
        subject = {"kind": "ServiceAccount", "name": "reader", "namespace": "default"}
        role = {"kind": "ClusterRole", "name": "reader"}
        self._api.apply(resource("ClusterRoleBinding", "reader", subjects=[subject], roleRef=role))
        self.grant_all_but()

    def grant_all_but(self, *resources: str) -> None:
        rules = yaml.safe_load((ROOT / "deploy/read-only/role.yaml").read_text())["rules"]
        for rule in rules:
            rule["resources"] = [each for each in rule["resources"] if each not in resources]
        self._api.apply(resource("ClusterRole", "reader", rules=[rule for rule in rules if rule["resources"]]))
        eventually(lambda: self._may_list("nodes") and not any(map(self._may_list, resources)), "the role")

    def run(self, *arguments: str | Path, status: int = 0) -> str:
        """All that the command prints, which never holds a secret."""
        self._file.write_text(json.dumps(self._config))
        command = [plimsoll_program(), *arguments, "--kubeconfig", self._file]
        result = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE_S)
        printed = result.stdout + result.stderr
        assert result.returncode == status, printed
        assert SECRET not in printed and self.token not in printed
        return printed

    def plan(self) -> Json:
        return dict(json.loads(self.run("plan", "-o", "json")))

    def _may_list(self, plural: str) -> bool:
        attributes = {"verb": "list", "resource": plural}
        question = {"user": "system:serviceaccount:default:reader", "resourceAttributes": attributes}
        answer = self._api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": question})
        return bool(answer["status"]["allowed"])


@pytest.fixture
def reader(cluster: Cluster, tmp_path: Path) -> Reader:
    cluster.create(node("a"))
    return Reader(cluster, tmp_path)


def test_a_snapshot_holds_no_secret_and_plans_the_same(cluster: Cluster, reader: Reader, tmp_path: Path) -> None:
    secrets: Json = {"env": [{"name": "KEY", "value": SECRET}], "command": [SECRET], "args": [SECRET]}
    notes = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secrets)}
    web = deployment("web", 3, containers=[container("app", {"cpu": "500m"}, **secrets)], annotations=notes)
    web["metadata"]["annotations"] = notes
    cluster.create(node("b"), node("c"), node("d"), pod("huge", "9"))
    cluster.place(web, "a", "b", "c")
    cluster.place(deployment("api"), "d")
    cluster.create(budget("web", maxUnavailable=1))
    eventually(lambda: bool(cluster.api.get("PodDisruptionBudget", "web")["status"]["disruptionsAllowed"]), "budget")

    live = reader.plan()
    assert (live["summary"]["nodesBefore"], live["summary"]["nodesAfter"], live["missingKinds"]) == (4, 3, [])
    assert "insufficient cpu" in reader.run("explain", "pod", "default/huge")
    assert "Saved 4 nodes and 5 pods" in reader.run("snapshot", "--output", tmp_path / "saved")
    saved = (tmp_path / "saved/cluster.json").read_text()
    assert json.loads(saved)["kind"] == "List" and SECRET not in saved
    assert json.loads(output_of(plimsoll_program(), "plan", "--cluster", tmp_path / "saved", "-o", "json")) == live


def test_a_forbidden_kind_is_named_and_forbidden_pods_are_a_failure(reader: Reader, tmp_path: Path) -> None:
    reader.grant_all_but("poddisruptionbudgets", "limitranges", "scaledobjects")
    assert reader.plan()["missingKinds"] == ["PodDisruptionBudget", "LimitRange"]  # KEDA is not installed
    assert reader.run("plan").startswith("Not read: budgets, limit ranges. The cluster forbids")
    reader.grant_all_but("pods")
    assert "cannot list pods" in reader.run("snapshot", "--output", tmp_path / "saved", status=1)
    assert [each.name for each in tmp_path.iterdir()] == ["kubeconfig"]


def test_every_page_is_read_and_one_odd_pod_stops_nothing(cluster: Cluster, reader: Reader) -> None:
    cluster.create(*(pod(f"p{number}", "9") for number in range(501)))
    cluster.create(pod("odd", "3", limits={"memory": "4Pi"}, nodeName="a"), pod("late", "2"))
    printed = reader.run("plan", "-o", "json")
    plan, end = json.JSONDecoder().raw_decode(printed)
    assert len(plan["unplaced"]) == 502
    assert "Pod default/odd cannot be read" in printed[end:]


def test_explain_looks_in_the_context_s_namespace_first(cluster: Cluster, reader: Reader) -> None:
    twin = pod("twin", "9")
    cluster.create(twin, {**twin, "metadata": {**twin["metadata"], "namespace": "kube-public"}})
    assert "default/twin" in reader.run("explain", "pod", "twin")
    reader.context["namespace"] = "kube-public"
    assert "kube-public/twin" in reader.run("explain", "pod", "twin")
    assert "default/twin" in reader.run("explain", "pod", "twin", "-n", "default")
    assert "2 namespaces" in reader.run("explain", "pod", "twin", "-A", status=2)


def test_an_exec_plugin_runs_again_when_its_token_is_refused(reader: Reader, tmp_path: Path) -> None:
    version = "client.authentication.k8s.io/v1"
    for name, token in (("now", SECRET), ("next", reader.token)):
        credential = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}}
        (tmp_path / name).write_text(json.dumps(credential))
    arguments = ["-c", 'cd "$0" && cat now && cp next now', str(tmp_path)]
    reader.user.clear()
    reader.user["exec"] = {"apiVersion": version, "command": "sh", "args": arguments, "interactiveMode": "Never"}
    assert reader.plan()["summary"]["freedNodes"] == ["a"]
    (tmp_path / "now").unlink()
    assert "exec plugin sh exited with status 1" in reader.run("plan", status=1)


def test_a_wrong_authority_or_token_is_a_failure(reader: Reader, tmp_path: Path) -> None:
    reader.user["token"] = SECRET
    assert "does not accept the credentials" in reader.run("plan", status=1)
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=stranger -keyout".split()
    stranger = output_of(find_program("openssl"), *request, tmp_path / "key")
    reader.server["certificate-authority-data"] = base64.b64encode(stranger.encode()).decode()
    assert "certificate problem" in reader.run("plan", status=1)
