"""An audit's alarm must fail the run, however the audit ends."""

import asyncio
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import pytest

from .auditor import Auditor
from .cluster import Cluster

FINDING = "LEAKED order ord-1: its stock is still locked; --repair can put it right"

# The program, whether it fails the run during the faults, and whether it does at the end.
AUDITS = {
    "clean": ("echo No faults.", False, False),
    "cut short": ("echo The audit did not finish.; exit 3", False, True),
    "a fault": (f"echo '{FINDING}'; exit 1", True, True),
    "a fault, then cut short": (f"echo '{FINDING}'; exit 3", True, True),
    "no such command": ("exit 2", True, True),
    "a sanitizer's report": ("echo ERROR: LeakSanitizer", True, True),
}


def auditor_of(script: str, folder: Path, patience_s: float = 60) -> Auditor:
    (program := folder / "lockstock").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    cluster = SimpleNamespace(stack=SimpleNamespace(bin_dir=folder, settings={}), direct_urls=str)
    return Auditor(cast(Cluster, cluster), patience_s)


@pytest.mark.parametrize("script, fails_during, fails_at_rest", AUDITS.values(), ids=list(AUDITS))
def test_an_audit_is_judged(
    script: str, fails_during: bool, fails_at_rest: bool, tmp_path: Path
) -> None:
    during, at_rest = auditor_of(script, tmp_path), auditor_of(script, tmp_path)
    asyncio.run(during.audit_under_faults())
    asyncio.run(at_rest.audit_at_rest())
    assert (bool(during.violations), bool(at_rest.violations)) == (fails_during, fails_at_rest)


def test_an_audit_that_hangs_fails_the_run(tmp_path: Path) -> None:
    auditor = auditor_of("exec sleep 600", tmp_path, patience_s=0.05)
    asyncio.run(auditor.audit_under_faults())
    assert "did not finish in time" in auditor.violations[0].detail
