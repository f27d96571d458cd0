"""Slow work that a page waits for, with a progress bar."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from landuse_core.progress import Progress

T = TypeVar("T")


def long_run(
    name: str, question: Hashable, work: Callable[[Progress], T], *, button: str | None
) -> T | None:
    """Return this tab's answer to the question, or offer the button that works it out.

    Without a button the work starts at once. An answer to an earlier question is never returned.
    Any click on the page stops the work at its next report of progress.
    """
    key = f"long run {name}"
    asked, answer = st.session_state.get(key, (None, None))
    if asked == question:
        return answer
    slot = st.empty()
    if button and not slot.button(button, type="primary", key=f"{key} start"):
        return None
    with slot.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(0.0, "Starting")
        if button:
            st.button("Stop", key=f"{key} stop")
    try:
        answer = work(bar.progress)
        st.session_state[key] = question, answer
    finally:
        slot.empty()
    return answer
