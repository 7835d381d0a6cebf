"""What each service takes at its peak, and at rest."""

from ..findings import Findings, Target
from ..pace import IN_FLIGHT
from ..processes import cores_used
from ..rig import GATEWAY, SERVICES, Rig

MAX_MEMORY_MIB = 64
MAX_IDLE_CORES = 0.01


def peaks_and_idling(rig: Rig) -> Findings:
    """each service's peak memory over all the runs, and its CPU when idle"""
    pace = rig.pace
    with rig.site() as site:
        site.add_gateway()
        site.load("mixed", pace.short, concurrency=IN_FLIGHT, http=True)
        site.drain()
        idle = cores_used(site.pids, pace.idle_s)
    table = [["service", "peak MiB", "in the run", "idle CPU"]]
    peaks = {}
    for name in (*SERVICES, GATEWAY):
        peaks[name], label = max((run.peak_mib.get(name, 0), run.label) for run in rig.measurements)
        table.append([name, f"{peaks[name]:.1f}", label, f"{idle[name]:.2%}"])
    peak, busiest = max(peaks.values()), max(idle.values())
    return Findings("Memory and idle CPU", table, [
        Target("peak memory", f"each service under {MAX_MEMORY_MIB} MiB", f"{peak:.1f} MiB",
               peak < MAX_MEMORY_MIB),
        Target("idle CPU", f"each service under {MAX_IDLE_CORES:.0%}", f"{busiest:.2%}",
               busiest < MAX_IDLE_CORES),
    ])
