"""What three nodes of MariaDB and of RabbitMQ cost, beside one of each."""

from functools import partial

from support.stack import MARIADB_NODES, RABBITMQ_NODES

from ..findings import Findings
from ..measurement import Measurement, Spread, latencies, rates, ratio
from ..pace import IN_FLIGHT
from ..rig import Rig, Site
from ..turns import interleave

# A scenario, and the number of clients.
LOADS = (("spread", 1), ("spread", IN_FLIGHT), ("hot", IN_FLIGHT))
PROCESSES = {"MariaDB": ("mariadbd", *MARIADB_NODES), "RabbitMQ": ("beam", *RABBITMQ_NODES),
             "HAProxy": ("proxy-1",), "the services": ("order", "stock", "worker")}


def _turn(site: Site, scenario: str, clients: int) -> Measurement:
    pace = site.rig.pace
    run = site.load(scenario, pace.short if clients == 1 else pace.ours, concurrency=clients)
    # Or the other side would share the processors with this one's checks.
    site.drain()
    return run


def beside_single_servers(rig: Rig) -> Findings:
    """the rate on Galera and a RabbitMQ cluster, beside that on one server of each"""
    table = [["load", "single: orders a second", "p99 ms", "cluster: orders a second", "p99 ms",
              "ratio within a round"]]
    cpu_table = [["load", "servers", *PROCESSES]]
    with rig.cluster_site() as cluster, rig.site() as single:
        for scenario, clients in LOADS:
            runs = interleave(rig.pace.rounds, {
                "single": partial(_turn, single, scenario, clients),
                "cluster": partial(_turn, cluster, scenario, clients)})
            load = f"`{scenario}` with {clients}"
            ratios = Spread.of(ratio(ours.rate, other.rate)
                               for ours, other in zip(runs["cluster"], runs["single"]))
            row = [load]
            for side, turns in runs.items():
                row += [f"{rates(turns):,.0f}", f"{latencies(turns, 'p99').median:.1f}"]
                cpu_table.append([load, side, *(
                    f"{Spread.of(run.cpu_us(*names) for run in turns).median:,.0f}"
                    for names in PROCESSES.values())])
            table.append([*row, f"{ratios:.2f}"])
    return Findings("A cluster beside single servers, all on this machine", table, [],
                    {"CPU us for an order, over all nodes": cpu_table})
