"""How the kernel is compiled, and where its machine code is kept between runs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

# The kernel allocates nothing. Without Numba's runtime, threads share no reference counts.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

inner = numba.njit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)
"""Compiles a function that only other compiled functions call."""


def entry_point(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function on its first call, and cache it in the user's cache folder if possible."""
    kernel = numba.njit(**OPTIONS)(function)
    # Numba notices a change to the function's own file, but not to the files that it calls.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = user_cache_path("landuse-mapper") / "numba" / hashlib.sha256(sources).hexdigest()[:16]
    usual = numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_DIR = str(folder)
    numba.config.CACHE_LOCATOR_CLASSES = "UserProvidedCacheLocator"  # never inside the package
    with suppress(RuntimeError):  # the folder cannot be written
        kernel.enable_caching()
    numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES = usual

    def run(*arguments: Any) -> None:
        try:
            kernel(*arguments)
        except OSError:  # compiled, but the disk is too full to cache it
            kernel(*arguments)

    return run
