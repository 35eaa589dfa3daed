from pathlib import Path


def route(file: Path) -> None:
    """Read a route, and list its points."""
    from forestnav_ros.route.files import read_route

    print(read_route(file))
