"""Each overlay, rendered as it is and with its components, with what its user supplies."""

import pytest

from manifests import FULL, OVERLAY_NAMES, OVERLAYS, VARIANTS, Manifest, Overlay, with_components
from supplies import component_supplies, production_supplies, trial_supplies
from support.certificates import Authority


@pytest.fixture(scope="session")
def authority(tmp_path_factory: pytest.TempPathFactory) -> Authority:
    return Authority(tmp_path_factory.mktemp("authority"), "cluster")


@pytest.fixture(scope="session")
def overlays(authority: Authority, tmp_path_factory: pytest.TempPathFactory) -> dict[str, Overlay]:
    trial = trial_supplies()

    def supplies(name: str, is_full: bool) -> list[Manifest]:
        return trial if name == "trial" else production_supplies(trial, authority, is_full)

    overlays = {}
    for name in OVERLAY_NAMES:
        plain = overlays[name] = Overlay(name, OVERLAYS / name, supplies(name, False))
        overlays[name + FULL] = Overlay(
            name + FULL, with_components(plain.folder, tmp_path_factory.mktemp(name)),
            supplies(name, True) + component_supplies(plain, authority))
    return overlays


@pytest.fixture(scope="session", params=VARIANTS)
def overlay(request: pytest.FixtureRequest, overlays: dict[str, Overlay]) -> Overlay:
    return overlays[request.param]
