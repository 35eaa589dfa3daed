"""Compares a ROS 2 bag's metadata.yaml with what its folder holds. Nothing is read on the metadata's word."""

from pathlib import Path, PureWindowsPath

from forestnav_ros.yaml_files import read_yaml

from .files import METADATA, METADATA_KEY, find_metadata, plain_name


def check_metadata(folder: Path, files: list[Path], message_count: int) -> list[str]:
    """Notes for the user on where the two differ."""
    metadata = find_metadata(folder)
    if metadata is None:
        return [f"There is no {METADATA}, as when a recording is cut short; the storage files are read directly."]
    try:
        information = read_yaml(metadata)[METADATA_KEY]
        # Foxy puts the folder's name in front; PureWindowsPath takes either kind of slash.
        listed = dict.fromkeys(plain_name(PureWindowsPath(name).name) for name in information["relative_file_paths"])
        listed_count = int(information["message_count"])
    except Exception:  # bad YAML, or good YAML of any other shape
        return [f"{METADATA} is damaged or unreadable; the storage files are read directly."]
    present = dict.fromkeys(plain_name(file.name) for file in files)
    notes = []
    if not information.get("storage_identifier"):
        notes.append(f"{METADATA} has a blank storage identifier; the format is taken from the files.")
    if missing := [name for name in listed if name not in present]:
        notes.append(f"Listed in {METADATA} but missing: {', '.join(missing)}.")
    if extra := [name for name in present if name not in listed]:
        notes.append(f"Read although not listed in {METADATA}: {', '.join(extra)}.")
    if listed_count != message_count:
        notes.append(f"{METADATA} counts {listed_count} messages, but the storage files hold {message_count}.")
    return notes
