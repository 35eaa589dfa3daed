"""Prints each figure with whether it meets its target."""


class Verdicts:
    all_met = True

    def __call__(self, figure: str, met: bool) -> None:
        print(figure if met else f"{figure}: MISSED", flush=True)
        self.all_met = self.all_met and bool(met)

    def of(self, targets: dict[str, bool]) -> bool:
        for target, met in targets.items():
            self(target, met)
        return self.all_met
