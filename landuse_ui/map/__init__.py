"""The one map that every page uses: `receive` its gestures, build a `Paint`, then `show_map`."""

from landuse_ui.map.component import show_map
from landuse_ui.map.gestures import Gesture, receive, save
from landuse_ui.map.paint import Paint

__all__ = ["Gesture", "Paint", "receive", "save", "show_map"]
