"""How large input may be: above any real use, and within what a Raspberry Pi can hold. docs/limits.md lists them."""

from forestnav_ros.errors import ForestnavError, InputError

PICTURE_PIXELS = 64_000_000
PICTURE_BYTES = 512_000_000
MAP_PIXELS = 100_000_000
SIDECAR_BYTES = 100_000
ROUTE_BYTES = 32_000_000
ROUTE_POINTS = 200_000
ROUTE_LINE = 10_000
ROUTE_ELEMENTS = 2_000_000
NESTING = 64
YAML_BYTES = 2_000_000
YAML_VALUES = 300_000
LABEL_BYTES = 256_000_000
TABLE_COLUMNS = 1000
JSON_MODEL_BYTES = 64_000_000
NETWORK_BYTES = 512_000_000
TENSOR_VALUES = 100_000_000
BAG_CHUNK_BYTES = 512_000_000


def at_most(count: int, limit: int, things: str, kind: type[ForestnavError] = InputError, of: object = "it") -> None:
    if count > limit:
        raise kind(f"{of} has more than {limit:,} {things}, which is the limit")
