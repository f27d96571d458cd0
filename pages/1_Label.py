"""Label cells and watch the city recolour."""

from landuse_ui.context import offer_basemap
from landuse_ui.frame import open_page, rerun_when
from landuse_ui.labelling.page import FRAGMENT, has_news, label_cells

with open_page("Label", fragment=FRAGMENT) as workspace:
    offered = offer_basemap(workspace)
    label_cells(workspace, margin_px=185 if offered else 130)
    rerun_when(lambda: has_news(workspace))
