"""One bound for a plain number, without the cost of NumPy."""


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
