"""Applies each overlay to a real API server. `apply` runs this file; tests/run does not."""

import copy
import json
from collections.abc import Iterator

import pytest

from api_server import ApiServer, Refusal, temporary_api_server
from manifests import FULL, OVERLAY_NAMES, Manifest, Overlay, Workload
from support.certificates import Authority


@pytest.fixture(scope="session", params=OVERLAY_NAMES)
def overlay(request: pytest.FixtureRequest, overlays: dict[str, Overlay]) -> Overlay:
    """A namespace holds only one variant, so this is the one that has everything."""
    return overlays[request.param + FULL]


@pytest.fixture(scope="session")
def empty_server(tmp_path_factory: pytest.TempPathFactory,
                 authority: Authority) -> Iterator[ApiServer]:
    with temporary_api_server(tmp_path_factory.mktemp("api-server"), authority) as server:
        yield server


@pytest.fixture(scope="session")
def server(empty_server: ApiServer, overlay: Overlay) -> ApiServer:
    empty_server.kubectl("apply", "--validate=strict", "-k", overlay.folder)
    for manifest in overlay.supplied:
        empty_server.create(manifest)
    # A controller would make this.
    empty_server.kubectl("create", "serviceaccount", "default", "-n", overlay.namespace)
    return empty_server


def pod_of(overlay: Overlay, workload: Workload, name: str) -> Manifest:
    """What the workload's controller would create."""
    pod = copy.deepcopy(workload.template) | {"apiVersion": "v1", "kind": "Pod"}
    pod["metadata"] |= {"name": name, "namespace": overlay.namespace}
    for claim in workload.manifest["spec"].get("volumeClaimTemplates", []):
        volume = claim["metadata"]["name"]
        pod["spec"]["volumes"].append(
            {"name": volume, "persistentVolumeClaim": {"claimName": f"{volume}-{name}"}})
    return pod


def test_a_second_apply_is_accepted(server: ApiServer, overlay: Overlay) -> None:
    output = server.kubectl("apply", "--validate=strict", "-k", overlay.folder)
    assert len(output.splitlines()) == len(overlay.rendered) and " created" not in output


def test_every_pod_is_admitted(server: ApiServer, overlay: Overlay) -> None:
    for workload in overlay.workloads:
        server.create(pod_of(overlay, workload, workload.name))
    pods = server.kubectl("get", "pods", "-n", overlay.namespace, "-o", "name")
    assert set(pods.split()) >= {f"pod/{workload.name}" for workload in overlay.workloads}


def test_the_load_job_is_made_on_request(server: ApiServer, overlay: Overlay) -> None:
    assert server.kubectl("get", "jobs", "-n", overlay.namespace, "-o", "name") == ""
    job = json.loads(server.kubectl("create", "job", "load", "--from=cronjob/lockstock-load",
                                    "-n", overlay.namespace, "-o", "json"))
    assert not job["spec"]["suspend"]
    server.create(pod_of(overlay, Workload(job), "load"))


@pytest.mark.parametrize("security", [{"privileged": True}, {}], ids=["privileged", "baseline"])
def test_a_pod_that_is_not_restricted_is_refused(
        server: ApiServer, overlay: Overlay, security: Manifest) -> None:
    pod = pod_of(overlay, overlay.workload("lockstock-order"), "unrestricted")
    pod["spec"]["containers"][0]["securityContext"] = security
    with pytest.raises(Refusal, match='forbidden: violates PodSecurity "restricted'):
        server.create(pod)


def test_a_misspelt_field_is_refused(server: ApiServer, overlay: Overlay) -> None:
    deployment = copy.deepcopy(overlay.find("Deployment", "lockstock-order"))
    deployment["metadata"]["name"] = "misspelt"
    deployment["spec"]["replicsa"] = 2
    with pytest.raises(Refusal, match='strict decoding error: unknown field "spec.replicsa"'):
        server.create(deployment)
