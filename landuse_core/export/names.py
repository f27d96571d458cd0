"""Field and layer names that any GIS accepts, made from whatever users call things."""

import re
from collections.abc import Iterable, Mapping, Sequence

from landuse_core.errors import InputError, examples

SHORT_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,9}")


def field_names(prefix: str, texts: Iterable[str]) -> list[str]:
    """Name a field after each text. No two are alike, even to a database that ignores case."""
    names: list[str] = []
    for text in texts:
        name = prefix + (re.sub(r"\W+", "_", text.lower()).strip("_")[:40] or str(len(names) + 1))
        names.append(_unused(name, names, 63))
    return names


def short_names(fields: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Give every field a name that fits a shapefile: the chosen one, or else a readable one."""
    if unknown := [name for name in chosen if name not in fields]:
        raise InputError(f"There is no field {examples(unknown)}. Use {', '.join(fields)}.")
    if bad := [name for name in chosen.values() if not SHORT_NAME.fullmatch(name)]:
        raise InputError(
            f"A shapefile's field cannot be called {examples(bad)}. "
            "Use a letter and then up to nine letters, digits or underscores."
        )
    if len({name.lower() for name in chosen.values()}) < len(chosen):
        raise InputError("Two fields have the same short name. Give each its own.")
    names = dict(chosen)
    for number, name in enumerate(fields):
        if name not in names:
            short = name[:10].rstrip("_")
            if not short.isascii():
                prefix = name[:2]
                short = f"{prefix}{sum(f.startswith(prefix) for f in fields[: number + 1])}"
            names[name] = _unused(short, names.values(), 10)
    return {name: names[name] for name in fields}


def _unused(name: str, taken: Iterable[str], length: int) -> str:
    used = {other.casefold() for other in taken}
    candidate, number = name, 1
    while candidate.casefold() in used:
        number += 1
        candidate = f"{name[: length - len(str(number)) - 1]}_{number}"
    return candidate
