"""Hands messages between the nodes of one process as they are, as rclcpp's intra-process communication does.

Through DDS, each subscriber would get a copy of its own, which costs more than all that the nodes then do with it.
Messages are therefore shared, and nobody may change one.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from rclpy.serialization import deserialize_message, serialize_message

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Inbox:
    callback: Callable[[Any], object]
    depth: int
    raw: bool
    """It takes a message's bytes."""


class Channel:
    """A topic's subscribers in this process."""

    def __init__(self, kind: Any) -> None:
        self._kind, self.inboxes = kind, tuple[Inbox, ...]()
        self.waiting = deque[Any](maxlen=0)
        self._bytes, self._parsed = b"", None
        self._lists = [name for name, of in kind.get_fields_and_field_types().items() if of == "sequence<double>"]

    def add(self, inbox: Inbox) -> None:
        self.inboxes += (inbox,)
        self.waiting = deque(self.waiting, max(inbox.depth for inbox in self.inboxes))

    def remove(self, inbox: Inbox) -> None:
        self.inboxes = tuple(other for other in self.inboxes if other is not inbox)

    def can_carry(self, message: Any) -> bool:
        """For an empty float64[], `serialize_message` adds bytes that DDS would not, and bag readers refuse them."""
        return all(len(getattr(message, name)) for name in self._lists) or not any(inbox.raw for inbox in self.inboxes)

    def deliver(self) -> None:
        """What waits now. Each subscriber gets as many of the newest as its depth."""
        for newer in reversed(range(len(self.waiting))):
            message = self.waiting.popleft()
            for inbox in self.inboxes:
                if newer < inbox.depth:
                    inbox.callback(serialize_message(message) if inbox.raw else message)

    def receive(self, inbox: Inbox, data: bytes) -> None:
        """From DDS. The subscribers get the same bytes one after the other, so these are parsed once."""
        if not inbox.raw and data != self._bytes:
            self._bytes, self._parsed = data, deserialize_message(data, self._kind)
        inbox.callback(data if inbox.raw else self._parsed)


class Exchange:
    def __init__(self, executor: Any) -> None:
        """Make it in the thread that spins the executor."""
        self._executor, self._thread = executor, threading.get_ident()
        self._channels: dict[tuple[str, Any], Channel] = {}
        self._from_devices, self._from_callbacks = deque[Channel](), deque[Channel]()
        self._read: dict[Callable[[Any], object], tuple[Any, object]] = {}
        self._woken = False

    def channel(self, name: str, kind: Any) -> Channel:
        return self._channels.setdefault((name, kind), Channel(kind))

    def send(self, channel: Channel, message: Any) -> None:
        channel.waiting.append(message)
        due = self._from_callbacks if threading.get_ident() == self._thread else self._from_devices
        due.append(channel)
        self._wake()

    def read(self, reader: Callable[[Any], T], message: Any) -> T:
        """`reader(message)`, worked out once for all the subscribers."""
        if reader not in self._read or self._read[reader][0] is not message:
            self._read[reader] = message, reader(message)
        return cast(T, self._read[reader][1])

    def _wake(self) -> None:
        if not self._woken:
            self._woken = True
            self._executor.create_task(self._deliver)

    def _deliver(self) -> None:
        """All that follows from one frame comes before the next, and what DDS has brought gets its turn in between."""
        self._follow_up()
        for channel in dict.fromkeys(self._from_devices.popleft() for _ in range(len(self._from_devices))):
            channel.deliver()
            self._follow_up()
        self._woken = False
        if self._from_devices:
            self._wake()

    def _follow_up(self) -> None:
        while self._from_callbacks:
            self._from_callbacks.popleft().deliver()


class Publisher:
    """A message goes through DDS whenever anything outside this process listens, and then only that way."""

    def __init__(self, publisher: Any, exchange: Exchange) -> None:
        self._publisher, self.topic_name = publisher, publisher.topic_name
        self._exchange, self._channel = exchange, exchange.channel(publisher.topic_name, publisher.msg_type)

    def get_subscription_count(self) -> int:
        return int(self._publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        channel = self._channel
        if channel.inboxes and len(channel.inboxes) == self.get_subscription_count() and channel.can_carry(message):
            self._exchange.send(channel, message)
        else:
            self._publisher.publish(message)
