"""Prints figures, and whether each target is met."""


class Report:
    def __init__(self) -> None:
        self._verdicts: list[bool] = []

    def heading(self, text: str) -> None:
        print(f"\n{text}")

    def figure(self, name: str, value: str) -> None:
        print(f"  {'':7}{name:44}{value}")

    def target(self, name: str, value: str, wanted: str, is_met: bool) -> None:
        self._verdicts.append(is_met)
        print(f"  {'met' if is_met else 'MISSED':7}{name:44}{value:22} wanted: {wanted}")

    def conclude(self) -> bool:
        print(f"\n{sum(self._verdicts)} of {len(self._verdicts)} targets met.")
        return all(self._verdicts)
