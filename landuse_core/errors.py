"""Errors whose message is written for the user."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the place, cause and fix."""


class ProjectError(InputError):
    """A project file cannot be opened or changed. The file is left as it was."""


def examples(values: Iterable[object], most: int = 3) -> str:
    """Quote the first few values, for a message."""
    first = [f"'{value}'" for value in islice(values, most + 1)]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")
