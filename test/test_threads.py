from contextlib import closing
from itertools import count, islice
from threading import Barrier, Lock, active_count

import pytest

from forestnav_ros.workers.threads import ahead


def test_workers_run_at_once_on_one_item_each_and_only_a_few_items_ahead():
    together, taken, threads = Barrier(3, timeout=30), count(), active_count()

    def worker(lock):
        def square(number):
            assert lock.acquire(blocking=False)
            if number < 3:
                together.wait()
            lock.release()
            return number**2

        return square

    with closing(ahead([worker(Lock()) for _ in range(3)], taken)) as results:
        assert list(islice(results, 50)) == [(number, number**2) for number in range(50)]
    assert next(taken) <= 56 and active_count() == threads


def test_an_error_comes_in_its_item_s_place():
    results = ahead([lambda number: 1 / number], [1, 2, 0, 4])
    assert list(islice(results, 2)) == [(1, 1), (2, 0.5)]
    with pytest.raises(ZeroDivisionError):
        next(results)
