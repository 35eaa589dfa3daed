"""YAML files, as people type them."""

from pathlib import Path
from typing import Any

import yaml
from yaml.reader import ReaderError

from forestnav_ros import limits
from forestnav_ros.errors import SettingsError
from forestnav_ros.files import read_at_most

_STRUCTURE = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_CHARACTERS_IN_A_VALUE = 100


class _AsTyped(yaml.CSafeLoader):
    """Values stay text, for the field that takes them to read: YAML would make 8 of `010`, and 90 of `1:30`."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _STRUCTURE]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Letter case does not matter in names."""
        return {str(key).lower(): value for key, value in super().construct_mapping(node, deep).items()}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """A name given twice is refused, where YAML would keep the last. One that `<<` brings in may be overridden."""
        own = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in own:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            own.add(name)
        super().flatten_mapping(node)
        node.value = list({str(key.value).lower(): (key, value) for key, value in node.value}.values())


def read_yaml(path: Path, loader: type[yaml.CSafeLoader] = _AsTyped) -> Any:
    """Another package's file needs YAML's own types and letter case, and so `yaml.CSafeLoader`."""
    return parse_yaml(read_at_most(path, limits.YAML_BYTES, SettingsError), path, loader)


def parse_yaml(content: bytes, source: object, loader: type[yaml.CSafeLoader] = _AsTyped) -> Any:
    limits.at_most(len(content), limits.YAML_BYTES, "bytes of YAML", SettingsError, source)
    try:
        _check_size(content, source)
        return yaml.load(content, loader)
    except ReaderError as error:
        raise SettingsError(f"{source} is not UTF-8 text, at byte {error.position}; save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        raise SettingsError(f"{source} is not valid YAML: {_explain(error, content)}") from error
    except (ValueError, TypeError, AttributeError, LookupError) as error:  # PyYAML lets these out, as for `!!int x`.
        raise SettingsError(f"{source} is not valid YAML: {error}") from error


def _check_size(content: bytes, source: object) -> None:
    """Of the document with its aliases written out, before any of it is built."""
    measured: dict[str | None, tuple[int, int]] = {}  # By anchor: its values, and the levels in it.
    starts: list[tuple[str | None, int]] = []
    values, deepest = 0, [0]  # The deepest level that is reached in each open collection.
    for event in yaml.parse(content, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            measured[event.anchor] = (size := 1 + len(event.value) // _CHARACTERS_IN_A_VALUE), 0
            values += size
        elif isinstance(event, yaml.AliasEvent):
            size, levels = measured.get(event.anchor, (1, 0))
            values, deepest[-1] = values + size, max(deepest[-1], len(starts) + levels)
        elif isinstance(event, yaml.CollectionStartEvent):
            measured[event.anchor] = 1, limits.NESTING + 1  # An alias inside its own anchor never ends.
            starts.append((event.anchor, values))
            deepest.append(len(starts))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), reached = starts.pop(), deepest.pop()
            measured[anchor], deepest[-1] = (values - before, reached - len(starts)), max(deepest[-1], reached)
        limits.at_most(deepest[-1], limits.NESTING, "levels of nesting", SettingsError, source)
        limits.at_most(values, limits.YAML_VALUES, "values", SettingsError, source)


def _explain(error: yaml.MarkedYAMLError, content: bytes) -> str:
    """Quoting the lines shows a tab or a no-break space, which an editor does not."""
    lines = content.decode(errors="replace").splitlines()
    marks = {mark.line for mark in (error.context_mark, error.problem_mark) if mark}
    marks |= set([at for at, line in enumerate(lines) if ":\xa0" in line][:1])  # YAML trips over it only further on.
    places = [f"line {at + 1} ({lines[at][:60]!r})" if at < len(lines) else "the end" for at in sorted(marks)]
    return f"{error.problem}, at {' to '.join(places)}"
