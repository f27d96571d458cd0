"""How long jobs report progress."""

from collections.abc import Callable

Progress = Callable[[float, str], object]
"""Takes the share done and the current step. It may raise, which cancels the job."""


def quietly(_done: float, _step: str) -> None:
    """Report nothing."""
