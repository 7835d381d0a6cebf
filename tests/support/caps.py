"""Caps on a program's memory and processor time. A program that passes one dies."""

import resource
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
# A plain build's cap is on what it maps, and each thread's stack maps 8 MiB but uses little.
STACKS_MIB = 24 * 8


@dataclass(frozen=True)
class Caps:
    memory_mib: int
    # Unlike time on the clock, this does not grow when the machine is busy.
    processor_s: int

    def sanitizer_options(self) -> str:
        # The second catches memory that is claimed and never touched. The third keeps freed
        # memory, which AddressSanitizer holds back, from using up the cap.
        return (f"hard_rss_limit_mb={self.memory_mib}:max_allocation_size_mb={self.memory_mib}"
                ":quarantine_size_mb=16")

    def impose(self, program: Path, pid: int) -> None:
        resource.prlimit(pid, resource.RLIMIT_CPU, (self.processor_s,) * 2)
        # A sanitizer maps terabytes, so only AddressSanitizer's own options can cap it.
        if not is_sanitized(program):
            resource.prlimit(pid, resource.RLIMIT_DATA, ((self.memory_mib + STACKS_MIB) * MIB,) * 2)


def is_sanitized(program: Path) -> bool:
    image = program.read_bytes()
    return b"__asan_init" in image or b"__tsan_init" in image
