"""Brings each message to the nodes of this process, and passes their own between them as they are.

Through DDS, each subscriber would get a copy of its own, which costs more than all that the nodes then do with it.
So messages are shared, as in rclcpp's intra-process communication, and nobody may change one.

They are delivered in rounds, and the executor only fetches them. It keeps an event for each that has ever arrived, so
with slow callbacks its queue, and with that the wait of every timer and service, would grow without end.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from rclpy.serialization import deserialize_message, serialize_message

from forestnav_ros.topics import Qos

T = TypeVar("T")
TIMER_TURNS = 2
"""A timer that is due goes through the executor's queue so many times."""


class Channel:
    """A topic's subscribers in this process."""

    def __init__(self, kind: Any) -> None:
        self._kind, self.inboxes = kind, tuple["Inbox", ...]()
        self.alike: dict[Qos, list[Inbox]] = {}
        """By how they subscribe in DDS. Those that do so alike get the same, so it is fetched for the first alone."""
        self._bytes, self._parsed = b"", None
        self._lists = [name for name, of in kind.get_fields_and_field_types().items() if of == "sequence<double>"]

    def can_carry(self, message: Any) -> bool:
        """For an empty float64[], `serialize_message` adds bytes that DDS would not, and bag readers refuse them."""
        return all(len(getattr(message, name)) for name in self._lists) or not any(inbox.raw for inbox in self.inboxes)

    def parsed(self, data: bytes) -> Any:
        """The subscribers get the same bytes one after the other."""
        if data != self._bytes:
            self._bytes, self._parsed = data, deserialize_message(data, self._kind)
        return self._parsed


class Inbox:
    """A subscriber's newest messages: bytes from DDS, and objects from this process."""

    def __init__(self, channel: Channel, callback: Callable[[Any], object], qos: Qos, depth: int, raw: bool) -> None:
        """With `raw`, the callback takes bytes."""
        self._channel, self._callback, self.raw = channel, callback, raw
        self.waiting = deque[Any](maxlen=depth)
        if qos is Qos.LATCHED:  # DDS alone knows what was sent before it came, and which publishers it can hear.
            self.alike = [self]
        else:
            self.alike = channel.alike.setdefault(qos, [])
            self.alike.append(self)
            channel.inboxes += (self,)

    @property
    def fetches(self) -> bool:
        return self.alike[0] is self

    def take(self) -> list[Any]:
        return [self.waiting.popleft() for _ in range(len(self.waiting))]

    def deliver(self, message: Any) -> None:
        if self in self.alike:
            if isinstance(message, bytes) != self.raw:
                message = serialize_message(message) if self.raw else self._channel.parsed(message)
            self._callback(message)

    def close(self) -> None:
        self._channel.inboxes = tuple(inbox for inbox in self._channel.inboxes if inbox is not self)
        self.alike.remove(self)


class Exchange:
    def __init__(self, executor: Any) -> None:
        """Make it in the thread that spins the executor."""
        self._executor, self._thread = executor, threading.get_ident()
        self._channels: dict[tuple[str, Any], Channel] = {}
        self._arrived, self._answers = deque[Inbox](), deque[Inbox]()
        self._read: dict[Callable[[Any], object], tuple[Any, object]] = {}
        self._woken = False

    def channel(self, name: str, kind: Any) -> Channel:
        return self._channels.setdefault((name, kind), Channel(kind))

    def receive(self, inbox: Inbox, data: bytes) -> None:
        self._put(inbox.alike, data, self._arrived)

    def send(self, channel: Channel, message: Any) -> None:
        """From a callback, or from a device's thread."""
        self._put(channel.inboxes, message, self._answers if threading.get_ident() == self._thread else self._arrived)

    def _put(self, inboxes: Sequence[Inbox], message: Any, due: deque[Inbox]) -> None:
        for inbox in inboxes:
            inbox.waiting.append(message)
        due.extend(inboxes)
        self._wake()

    def read(self, reader: Callable[[Any], T], message: Any) -> T:
        """`reader(message)`, worked out once for all the subscribers."""
        if reader not in self._read or self._read[reader][0] is not message:
            self._read[reader] = message, reader(message)
        return cast(T, self._read[reader][1])

    def _wake(self, turns: int = 0) -> None:
        if not self._woken:
            self._woken = True
            self._executor.create_task(self._round, turns)

    def _round(self, turns: int) -> None:
        """Frames come last, and all that follows from one message comes before the next."""
        if turns:
            self._executor.create_task(self._round, turns - 1)
            return
        self._deliver_answers()
        due = dict.fromkeys(self._arrived.popleft() for _ in range(len(self._arrived)))
        for inbox, messages in [(inbox, inbox.take()) for inbox in sorted(due, key=_takes_frames)]:
            for message in messages:
                inbox.deliver(message)
                self._deliver_answers()
        self._woken = False
        if self._arrived:
            self._wake(TIMER_TURNS)

    def _deliver_answers(self) -> None:
        while self._answers:
            for message in (inbox := self._answers.popleft()).take():
                inbox.deliver(message)


def _takes_frames(inbox: Inbox) -> bool:
    return inbox.waiting.maxlen == 1


class Publisher:
    """A message goes through DDS whenever anything outside this process listens, and then only that way."""

    def __init__(self, publisher: Any, exchange: Exchange) -> None:
        self._publisher, self.topic_name = publisher, publisher.topic_name
        self._exchange, self._channel = exchange, exchange.channel(publisher.topic_name, publisher.msg_type)

    @property
    def is_behind(self) -> bool:
        """Whether a subscriber in this process has yet to take the last message."""
        return any(inbox.waiting for inbox in self._channel.inboxes)

    def get_subscription_count(self) -> int:
        return int(self._publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        channel = self._channel
        if channel.inboxes and len(channel.inboxes) == self.get_subscription_count() and channel.can_carry(message):
            self._exchange.send(channel, message)
        else:
            self._publisher.publish(message)
