"""How large a route file may be. A Raspberry Pi must be able to hold what is read."""

from forestnav_ros.errors import RouteError

MAX_BYTES = 32_000_000
MAX_YAML_BYTES = 256_000
MAX_POINTS = 200_000
MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 64


def at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise RouteError(f"it has more than {limit:,} {things}, which is the limit")
