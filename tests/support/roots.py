"""Minimal Debian systems, from debootstrap's default mirror."""

import os
import shutil
from pathlib import Path

from support.commands import run
from support.stack import CHECKOUT

CACHE = Path(os.environ.get("TEST_ROOTS_DIR") or CHECKOUT / "build/roots")


def pristine_root(release: str) -> Path:
    """It is kept for later runs, so change only a copy."""
    root = CACHE / release
    if not root.exists():
        draft = CACHE / f"{release}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        run("unshare", "--mount", "debootstrap", "--variant=minbase", release, draft)
        run("chroot", draft, "sh", "-c", "apt-get clean && rm -r /var/lib/apt/lists/*")
        draft.rename(root)
    return root


def copy_root(release: str, root: Path) -> None:
    run("cp", "-a", pristine_root(release), root)
    for name in ("hosts", "resolv.conf"):
        shutil.copy(f"/etc/{name}", root / "etc")
    # It shares this machine's network, so its packages may start no daemon.
    policy = root / "usr/sbin/policy-rc.d"
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)


def entering(root: Path) -> tuple[str, ...]:
    """What to put before a command. Its mounts and its children end when it does."""
    return (
        "unshare", "--pid", "--kill-child", f"--mount-proc={root}/proc", "chroot", str(root),
        "env", "-i", "PATH=/usr/sbin:/usr/bin", "DEBIAN_FRONTEND=noninteractive",
    )
