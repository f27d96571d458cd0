"""Disagreements, history, and labels from other project files."""

import streamlit as st

from landuse_ui import team
from landuse_ui.frame import follow_labels, open_page

VIEWS = {
    "Disagreements": team.show_disagreements,
    "History": team.show_history,
    "Share and merge": team.show_merging,
}

with open_page("Team") as workspace:
    view = st.segmented_control(
        "View", VIEWS, default="Disagreements", required=True, label_visibility="collapsed"
    )
    VIEWS[view](workspace)
    follow_labels(workspace)
