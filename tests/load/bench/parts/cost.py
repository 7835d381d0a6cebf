"""What each process uses."""

from ..campaign import IN_FLIGHT, OURS, SCENARIOS, Campaign
from ..findings import Findings, Target, at_most
from ..measurement import Spread, ratio
from ..processes import cores_used
from ..rig import GATEWAY, SERVERS, SERVICES

PROCESSES = (*SERVERS, *SERVICES, "load")
MAX_LOAD_SHARE = 0.25
MAX_MEMORY_MIB = 64
MAX_IDLE_CORES = 0.01


def cpu(campaign: Campaign) -> Findings:
    """each process's CPU time for an order"""
    table = [["scenario", "design", "orders a second", *PROCESSES, "all", "cores busy"]]
    targets = []
    for scenario in SCENARIOS:
        results = campaign.rounds(scenario, OURS, "monolith")
        for name, runs in results.items():
            run = sorted(runs, key=lambda each: each.rate)[len(runs) // 2]
            table.append([
                scenario, name, f"{run.rate:,.0f}",
                *(f"{run.cpu_us(each):.1f}" if each in run.cores else "" for each in PROCESSES),
                f"{run.cpu_us(*PROCESSES):.1f}", f"{sum(run.cores.values()):.2f}"])
        share = Spread.of(ratio(run.cpu_us("load"), run.cpu_us(*SERVERS, *SERVICES))
                          for run in results[OURS])
        targets.append(at_most(f"{scenario}: the load tester's CPU", share.median, MAX_LOAD_SHARE,
                               "what it measures"))
    return Findings("Microseconds of CPU for an order, in the median round", table, targets)


def memory(campaign: Campaign) -> Findings:
    """each service's peak memory over all the runs, and its CPU when idle"""
    rig, pace = campaign.rig, campaign.pace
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
