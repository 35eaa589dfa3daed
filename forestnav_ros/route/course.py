"""How far along its legs the rover is, and where it should aim."""

import math
from collections.abc import Sequence
from itertools import accumulate

from forestnav_ros.route.legs import HOME, Leg
from forestnav_ros.route.settings import RouteSettings

EDGE, BACK_INSIDE = 0.9, 0.5
"""Shares of the corridor at which the goal swings inward, and swings back."""
SKIPPED_METRES = 10.0
GAIN = 0.25
"""Getting this much nearer counts as progress."""
NEAR, NEAR_PATIENCE, NEAR_PATIENCE_S = 1.5, 3.0, 30.0
CIRCLING, CIRCLING_PATIENCE = 6.0, 30.0
LOST_PATIENCE = 150.0
"""NEAR and CIRCLING are metres beyond `arrival`. Patience is in metres driven without progress."""


class Course:
    def __init__(self, legs: Sequence[Leg], settings: RouteSettings, number: int = 0, along: float = 0.0) -> None:
        self._legs, self._settings = legs, settings
        self._beyond = list(accumulate((leg.length for leg in reversed(legs)), initial=0.0))[::-1]
        self.missed: list[int] = []
        self._begin(number, along)

    def _begin(self, number: int, along: float = 0.0) -> None:
        self.number, self.along = number, along
        self.lead_in: Leg | None = None
        """From where the rover was sent on by hand. The corridor lies round this too."""
        self.offset, self.turning_back, self.failure = 0.0, False, ""
        self._closest, self._wasted, self._waited = math.inf, 0.0, 0.0

    @property
    def done(self) -> bool:
        return self.number >= len(self._legs)

    @property
    def leg(self) -> Leg:
        return self._legs[min(self.number, len(self._legs) - 1)]

    @property
    def target(self) -> int:
        return self.leg.indices[-1 if self.done else self.leg.ahead(self.along + self._settings.look_ahead)]

    @property
    def is_lost(self) -> bool:
        return bool(self.failure) or self._wasted > LOST_PATIENCE

    def metres_left(self, place: complex) -> float:
        return 0.0 if self.done else self._to_end(place) + self._beyond[self.number + 1]

    def places_ahead(self, most: int) -> list[complex]:
        places = [] if self.done else [self.leg.at(self.along), *self.leg.places[self.leg.ahead(self.along) :]]
        for leg in self._legs[self.number + 1 : self.number + most]:
            places += leg.places[1:most]
        return places[:most]

    def advance(self, place: complex, metres: float, seconds: float) -> None:
        """The rover is at `place`, after driving so far and so long since the last call."""
        self._wasted, self._waited = self._wasted + metres, self._waited + seconds
        while not self.done:
            leg = self.leg
            # Only the next few metres are searched, so that a loop or the way back cannot be taken for the way on.
            span = (0.0, math.inf) if leg.is_straight else (self.along, self.along + self._settings.look_ahead)
            self.along = leg.nearest(place, *span)
            if not self._has_ended(self._to_end(place)):
                return
            self._begin(self.number + 1)

    def aim(self, place: complex) -> complex:
        """The goal. Between the two edges it stays as it was, so that it cannot flicker."""
        inside = self.leg.at(self.along)
        if self.lead_in:
            inside = min(inside, self.lead_in.at(self.lead_in.nearest(place)), key=lambda near: abs(near - place))
        self.offset = abs(inside - place)
        self.turning_back = self.offset > self._settings.corridor * (BACK_INSIDE if self.turning_back else EDGE)
        return inside if self.turning_back else self._carrot()

    def skip(self, place: complex) -> None:
        if self.leg.is_straight or self.along + SKIPPED_METRES >= self.leg.length:
            self._miss()
            self._begin(self.number + 1)
        else:
            self.along += SKIPPED_METRES
        self.rejoin(place)

    def give_up(self, place: complex, reason: str, may_skip: bool) -> None:
        if may_skip and self._to_end(place) - self._settings.arrival < CIRCLING:
            self.skip(place)
        else:
            self.failure = reason

    def rejoin(self, place: complex) -> None:
        """Lets the rover go straight on from `place`, though that be outside the corridor."""
        self._begin(self.number, self.along)
        self.lead_in = Leg([place, self._carrot()], [0, 0])

    def _miss(self) -> None:
        if self.leg.indices[-1] != HOME or self.number == len(self._legs) - 1:
            self.missed.append(self.leg.indices[-1])

    def _carrot(self) -> complex:
        return self.leg.end if self.leg.is_straight else self.leg.at(self.along + self._settings.look_ahead)

    def _to_end(self, place: complex) -> float:
        beyond_carrot = 0.0 if self.leg.is_straight else self.leg.length - self.along - self._settings.look_ahead
        return abs(self._carrot() - place) + max(beyond_carrot, 0.0)

    def _has_ended(self, distance: float) -> bool:
        """A point inside a bush is never arrived at, so the rover settles for as near as it can get."""
        if distance < self._closest - GAIN:
            self._closest, self._wasted, self._waited = distance, 0.0, 0.0
        short = self._closest - self._settings.arrival
        if short < NEAR and (self._wasted > NEAR_PATIENCE or self._waited > NEAR_PATIENCE_S):
            return True
        if short < CIRCLING and self._wasted > CIRCLING_PATIENCE:
            self._miss()
            return True
        return distance <= self._settings.arrival
