"""Prints each figure with whether it meets its target."""


class Verdicts:
    all_met = True

    def __call__(self, figure: str, met: bool) -> None:
        print(figure if met else f"{figure}: MISSED", flush=True)
        self.all_met = self.all_met and bool(met)
