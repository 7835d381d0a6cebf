"""The measurements that several parts need, each taken only once."""

from .measurement import Measurement, rates
from .rig import Rig

SCENARIOS = ("spread", "hot")
BASELINES = ("monolith", "recipe", "xa", "limit")
OURS = "lockstock"
OURS_AT_BEST = "lockstock, best"
IN_FLIGHT = 256


class Campaign:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.pace = rig.pace
        self._rounds: dict[tuple[str, str], list[Measurement]] = {}

    def rounds(self, scenario: str, *entrants: str) -> dict[str, list[Measurement]]:
        """Each entrant's runs. They take turns, so that a drift of the machine hits all alike."""
        new = [entrant for entrant in entrants if (entrant, scenario) not in self._rounds]
        clients = {entrant: self._best_clients(entrant, scenario) for entrant in new}
        for _ in range(self.pace.rounds):
            for entrant in new:
                run = self._run(entrant, scenario, clients[entrant])
                self._rounds.setdefault((entrant, scenario), []).append(run)
            new.reverse()
        results = {entrant: self._rounds[entrant, scenario] for entrant in entrants}
        # Scouting leaves out 256, which is measured anyway and may be the best.
        if {OURS, OURS_AT_BEST} <= results.keys():
            results[OURS_AT_BEST] = max(results[OURS], results[OURS_AT_BEST],
                                        key=lambda runs: rates(runs).median)
        return results

    def _run(self, entrant: str, scenario: str, clients: int) -> Measurement:
        if entrant in BASELINES:
            return self.rig.baseline(entrant, scenario, clients, self.pace.baseline)
        return self.rig.ours(scenario, self.pace.ours, concurrency=clients)

    def _scout(self, entrant: str, scenario: str, clients: int) -> float:
        if entrant in BASELINES:
            return self.rig.baseline(entrant, scenario, clients, self.pace.baseline_scouting).rate
        return self.rig.ours(scenario, self.pace.our_scouting, concurrency=clients).rate

    def _best_clients(self, entrant: str, scenario: str) -> int:
        counts = {
            OURS: (IN_FLIGHT,), OURS_AT_BEST: self.pace.our_clients,
            "limit": self.pace.bulk_clients,
        }.get(entrant, self.pace.baseline_clients)
        if len(counts) == 1:
            return counts[0]
        return max(counts, key=lambda clients: self._scout(entrant, scenario, clients))
