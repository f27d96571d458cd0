"""A project: one SQLite file with a city, its classes, its settings and every label given."""

from landuse_core.project.classes import LandUse
from landuse_core.project.log import Stroke
from landuse_core.project.project import SUFFIX, Project

__all__ = ["SUFFIX", "LandUse", "Project", "Stroke"]
