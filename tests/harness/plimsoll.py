"""Runs plimsoll as deploy/ would: under its ServiceAccount, with only the rights that its flags call for."""

import functools
import json
import os
import subprocess
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml  # type: ignore[import]

from harness.api import Json, path_to
from harness.control_plane import HOME_NAMESPACE, ControlPlane
from harness.programs import HOST, ROOT, Process, find_program, free_port, output_of, plimsoll_program
from harness.proxy import Proxy
from harness.waiting import DEADLINE_S, eventually

COMPONENTS = ("rebalance", "resize", "follow-latency")
_ACCESS_KINDS = (
    "Namespace",
    "ServiceAccount",
    "Secret",
    "Role",
    "ClusterRole",
    "RoleBinding",
    "ClusterRoleBinding",
)


@functools.cache
def manifests(*components: str) -> list[Json]:
    """What kustomize makes of deploy/base with these Components."""
    with tempfile.TemporaryDirectory() as folder:
        deploy = os.path.relpath(ROOT / "deploy", folder)
        overlay = {"resources": [f"{deploy}/base"], "components": [f"{deploy}/{each}" for each in components]}
        Path(folder, "kustomization.yaml").write_text(json.dumps(overlay))
        return list(yaml.safe_load_all(output_of(find_program("kubectl"), "kustomize", folder)))


def fetch(url: str) -> tuple[int, str]:
    """The status and body, with a status of 0 when nothing answers."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url, timeout=DEADLINE_S) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


class Replica(Process):
    """One `plimsoll run`."""

    def __init__(self, command: Sequence[str], log_file: Path, listens: bool) -> None:
        self.address = f"{HOST}:{free_port()}"
        super().__init__([*command, *(["--listen", self.address] if listens else [])], log_file)

    def get(self, path: str) -> tuple[int, str]:
        return fetch(f"http://{self.address}{path}")

    def metrics(self) -> dict[str, float]:
        """By name, with labels as they are printed."""
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics")[1].splitlines() if line[:1].isalpha())
        return {name: float(value) for name, value in samples}

    def wait_ready(self) -> None:
        def is_ready() -> bool:
            self.check_running()
            return self.get("/readyz")[0] == 200

        eventually(is_ready, "plimsoll to be ready")

    def wait_log(self, text: str) -> None:
        eventually(lambda: text in self.log(), f"plimsoll to log {text!r}")


class Plimsoll:
    def __init__(self, control_plane: ControlPlane, folder: Path) -> None:
        self.replicas: list[Replica] = []
        self._control_plane = control_plane
        self._api = control_plane.api
        self._folder = folder
        self._audit_position = control_plane.audit_position()
        self._granted: set[str] = set()

    def run(self, *flags: str, through: Proxy | None = None, listens: bool = True) -> Replica:
        """Start a replica, without waiting for it. It reaches the API server `through` a proxy, if given."""
        kubeconfig = self.kubeconfig([each for each in COMPONENTS if f"--{each}" in flags], through)
        command = [plimsoll_program(), "run", *self._connection(kubeconfig), *flags]
        self.replicas.append(Replica(command, self._folder / f"plimsoll-{len(self.replicas)}.log", listens))
        return self.replicas[-1]

    def undo(self, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [plimsoll_program(), "undo", *self._connection(self.kubeconfig(COMPONENTS)), *flags]
        result = subprocess.run(command, capture_output=True, text=True, timeout=2 * DEADLINE_S)
        print(result.stdout, result.stderr)
        return result

    def kubeconfig(self, components: Iterable[str] = (), through: Proxy | None = None) -> Path:
        """Grant the rights of deploy/base and these Components until the test ends."""
        self._granted.update(components)
        access = [each for each in manifests(*sorted(self._granted)) if each["kind"] in _ACCESS_KINDS]
        for item in access:
            # The namespace may hold a pause switch that the test has set.
            if item["kind"] != "Namespace" or not self._api.find("Namespace", item["metadata"]["name"]):
                self._api.apply(item)
        [account] = [each for each in access if each["kind"] == "ServiceAccount"]
        for role in [each for each in access if each.get("rules")]:
            eventually(lambda: self._is_in_force(role, account), f"the role {role['metadata']['name']}")
        token = self._api.call("POST", f"{path_to(account)}/token", {"spec": {}})["status"]["token"]
        port = through.port if through else self._control_plane.port
        return self._control_plane.write_kubeconfig(self._folder / f"{free_port()}.kubeconfig", token, port)

    def requests(self) -> list[Json]:
        """The API server's audit events for all that plimsoll has asked in this test."""
        return self._control_plane.audit_since(self._audit_position)

    def writes(self) -> list[Json]:
        return [each for each in self.requests() if each["verb"] not in ("get", "list", "watch")]

    def forbidden(self) -> list[str]:
        return [
            f"{each['verb']} {each['requestURI']}"
            for each in self.requests()
            if each.get("responseStatus", {}).get("code") == 403
            and not self._control_plane.was_starting(each)
        ]

    def close(self) -> None:
        for replica in self.replicas:
            replica.kill()

    def _connection(self, kubeconfig: Path) -> list[str]:
        return ["--kubeconfig", str(kubeconfig), "--home-namespace", HOME_NAMESPACE]

    def _is_in_force(self, role: Json, account: Json) -> bool:
        rule = role["rules"][-1]
        resource, _, subresource = rule["resources"][0].partition("/")
        attributes = {
            "namespace": role["metadata"].get("namespace", ""),
            "verb": rule["verbs"][0],
            "group": rule["apiGroups"][0],
            "resource": resource,
            "subresource": subresource,
            "name": rule.get("resourceNames", [""])[0],
        }
        user = f"system:serviceaccount:{HOME_NAMESPACE}:{account['metadata']['name']}"
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        answer = self._api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
        return bool(answer["status"]["allowed"])
