"""Another package's program, as plain data."""

from dataclasses import dataclass, field
from enum import Enum, auto


class OnExit(Enum):
    RESTART = auto()
    END_ALL = auto()
    CARRY_ON = auto()


@dataclass(frozen=True)
class Program:
    package: str
    executable: str
    parameters: dict[str, object] = field(default_factory=dict)
    remappings: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    on_exit: OnExit = OnExit.RESTART
    name: str | None = None
    """Of every node in its process; None leaves them their own."""
    parameter_file: str | None = None
