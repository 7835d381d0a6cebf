"""Each overlay, rendered as it is and with its components, with what its user supplies."""

import pytest

from manifests import FULL, OVERLAY_NAMES, OVERLAYS, VARIANTS, Manifest, Overlay, with_components
from supplies import production_supplies, trial_supplies


@pytest.fixture(scope="session")
def overlays(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Overlay]:
    def supplies(name: str, is_full: bool) -> list[Manifest]:
        return trial_supplies() if name == "trial" else production_supplies(is_cluster=is_full)

    overlays = {}
    for name in OVERLAY_NAMES:
        plain = overlays[name] = Overlay(name, OVERLAYS / name, supplies(name, False))
        overlays[name + FULL] = Overlay(
            name + FULL, with_components(plain.folder, tmp_path_factory.mktemp(name)),
            supplies(name, True))
    return overlays


@pytest.fixture(scope="session", params=VARIANTS)
def overlay(request: pytest.FixtureRequest, overlays: dict[str, Overlay]) -> Overlay:
    return overlays[request.param]
