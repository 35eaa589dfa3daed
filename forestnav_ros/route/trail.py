"""The way that the rover has come, without its loops."""

from collections.abc import Iterable

from forestnav_ros.route.legs import HOME, Leg, legs_through

SPACING = 2.0
SAME_PLACE = 1.5
MOST_CRUMBS = 5000


class Trail:
    def __init__(self, crumbs: Iterable[complex]) -> None:
        self.crumbs = list(crumbs)

    @property
    def home(self) -> complex:
        return self.crumbs[0]

    def legs_home(self) -> list[Leg]:
        places = self.crumbs[::-1] if len(self.crumbs) > 1 else self.crumbs * 2
        return legs_through(places, [HOME] * len(places), fewest_steps=1)

    def add(self, place: complex) -> None:
        if abs(place - self.crumbs[-1]) < SPACING:
            return
        seen = next((at for at, crumb in enumerate(self.crumbs) if abs(place - crumb) < SAME_PLACE), None)
        if seen is None:
            self.crumbs.append(complex(round(place.real, 1), round(place.imag, 1)))
        else:
            del self.crumbs[seen + 1 :]
        if len(self.crumbs) > MOST_CRUMBS:
            del self.crumbs[1:-1:2]
