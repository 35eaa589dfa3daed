import json
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from forestnav_ros.cli import options as o


def inspect(bag: Annotated[Path, Argument(metavar="BAG")], as_json: o.Json = False) -> None:
    """List a bag's topics, and which parts of the stack they can feed."""
    from forestnav_ros.replay.bag_recording import BagRecording
    from forestnav_ros.replay.recording import Choices

    with closing(BagRecording(bag, Choices())) as recording:
        topics, parts = recording.bag.topics.values(), recording.parts()
        if as_json:
            content = {
                "topics": {topic.name: topic.count for topic in topics},
                "types": {topic.name: topic.type for topic in topics},
                "messages": sum(topic.count for topic in topics),
                "duration_s": recording.bag.duration,
                "parts": [asdict(part) for part in parts],
                "notes": recording.notes,
            }
            print(json.dumps(content, indent=2))
        else:
            o.print_table(("topic", "type", "messages"), ((topic.name, topic.type, topic.count) for topic in topics))
            print(f"\n{sum(topic.count for topic in topics)} messages in {recording.bag.duration:.1f} s\n")
            o.print_table(("part", "runs", ""), ((part.name, "yes" if part.runs else "no", part.why) for part in parts))
        o.log(recording.notes)
