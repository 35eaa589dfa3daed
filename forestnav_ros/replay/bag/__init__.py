"""Reads ROS 1 and ROS 2 bags, whole or damaged, with no ROS installed."""

from .files import is_bag
from .reader import Bag, Message, Topic

__all__ = ["Bag", "Message", "Topic", "is_bag"]
