"""Finds the models, configuration, launch files and bags that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def resource(relative: str) -> Path:
    """Return the path of a shipped file or folder, such as ``models/steering.tflite``.

    The path need not exist: the caller knows best what to say about a missing file.
    """
    checkout = _PACKAGE.parent
    if not (checkout / "package.xml").is_file():
        # pip and colcon both put share/ at the prefix that holds this copy of the code, however deep it lies.
        for prefix in _PACKAGE.parents:
            share = prefix / "share" / _PACKAGE.name
            if (share / "package.xml").is_file():
                return share / relative
    return checkout / relative
