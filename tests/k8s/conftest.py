"""Each overlay, rendered once, with what its user supplies."""

import pytest

from manifests import OVERLAY_NAMES, Overlay
from supplies import production_supplies, trial_supplies
from support.certificates import Authority


@pytest.fixture(scope="session")
def authority(tmp_path_factory: pytest.TempPathFactory) -> Authority:
    return Authority(tmp_path_factory.mktemp("authority"), "cluster")


@pytest.fixture(scope="session")
def overlays(authority: Authority) -> dict[str, Overlay]:
    trial = trial_supplies()
    supplies = {"trial": trial, "production": production_supplies(trial, authority)}
    return {name: Overlay(name, supplies[name]) for name in OVERLAY_NAMES}


@pytest.fixture(scope="session", params=OVERLAY_NAMES)
def overlay(request: pytest.FixtureRequest, overlays: dict[str, Overlay]) -> Overlay:
    return overlays[request.param]
