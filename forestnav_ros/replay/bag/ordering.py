"""Merges blocks that may overlap in time into one ordered stream, holding few of them in memory."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from .part import Record

MAX_LOADED = 64


def in_time_order(starts: Sequence[int], load: Callable[[int], list[Record]]) -> Iterator[tuple[int, Record]]:
    """Yield (block number, record). Block n is loaded when `starts[n]` is reached; equal times keep their order."""
    due = [(start, number, 0) for number, start in enumerate(starts)]  # next time, block, records already given
    heapq.heapify(due)
    loaded: dict[int, deque[Record]] = {}
    while due:
        _, number, given = heapq.heappop(due)
        records = loaded.pop(number, None) or deque(sorted(load(number), key=itemgetter(0))[given:])
        rival = due[0][:2] if due else None
        while records and (rival is None or (records[0][0], number) < rival):
            yield number, records.popleft()
            given += 1
        if records:
            heapq.heappush(due, (records[0][0], number, given))
            loaded[number] = records
        if len(loaded) > MAX_LOADED:
            # Log times from two clocks make every block overlap every other. Load the least urgent one again later.
            del loaded[max(loaded, key=lambda other: loaded[other][0][0])]
