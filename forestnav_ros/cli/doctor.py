import json
from collections import Counter
from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

from forestnav_ros.cli import options as o


def doctor(
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    namespace: Annotated[str, Option(metavar="NAME", help="Of the running nodes.")] = "",
    seconds: Annotated[float, Option(min=4, max=120, help="How long to listen to running nodes.")] = 4,
    as_json: o.Json = False,
) -> None:
    """Check the install, models, devices and topics, and say what to fix."""
    from forestnav_ros.doctor.examine import examine
    from forestnav_ros.doctor.findings import Level

    findings = list(examine(robot, params, namespace, seconds))
    count = Counter(finding.level for finding in findings)
    if as_json:
        print(json.dumps({"ok": not count[Level.FAULT], "findings": [asdict(f) for f in findings]}, indent=2))
    else:
        o.print_table(
            ("check", "result", "found", "what to do"), ((f.check, f.level, f.found, f.fix) for f in findings)
        )
        print(f"\nFaults: {count[Level.FAULT] or 'none'}. Warnings: {count[Level.WARNING] or 'none'}.")
    if count[Level.FAULT]:
        raise Exit(1)
