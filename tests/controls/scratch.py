"""A copy of the source that may be patched, and its build."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support.stack import CHECKOUT, SERVICES

from .patch import Patch, patched_files

SOURCES = ("deploy", "docs", "lib", "proto", "services", "tests")


class Scratch:
    def __init__(self, folder: Path) -> None:
        self._source = folder / "source"
        self._build = folder / "build"
        self.bin_dir = self._build / "bin"
        for name in SOURCES:
            shutil.copytree(CHECKOUT / name, self._source / name)
        shutil.copy(CHECKOUT / "CMakeLists.txt", self._source)
        (self._source / ".deps").symlink_to(CHECKOUT / ".deps")
        # Warnings are off, because a patch leaves code unused.
        _run("cmake", "-G", "Ninja", "-S", self._source, "-B", self._build,
             "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS=-w")

    def build(self) -> None:
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count())
        _run("cmake", "--build", self._build, "--parallel", jobs,
             "--target", "lockstock", *(f"lockstock-{name}" for name in SERVICES))

    @contextmanager
    def patched(self, patches: Iterable[Patch]) -> Iterator[None]:
        """Builds with the patches. Afterwards the source is restored, but not built again."""
        texts = patched_files(self._source, patches)
        originals = {path: (self._source / path).read_text() for path in texts}
        try:
            self._write(texts)
            self.build()
            yield
        finally:
            self._write(originals)

    def _write(self, texts: dict[str, str]) -> None:
        for path, text in texts.items():
            (self._source / path).write_text(text)


def _run(*command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"the scratch build failed:\n{result.stdout[-4000:]}{result.stderr}")
