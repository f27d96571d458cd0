import pytest
from hypothesis import settings

import landuse_core as lu
from tests.cities import grid_city

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def projects_folder(tmp_path, monkeypatch):
    """Keep every test out of the user's own projects."""
    monkeypatch.setenv("LANDUSE_HOME", str(tmp_path / "projects"))
    return tmp_path / "projects"


@pytest.fixture
def project(tmp_path):
    """A 144-cell project with reference labels and 21 seeds."""
    city, truth = grid_city()
    return lu.Project.create(tmp_path / "grid.landuse", city, seeds=truth[::7], reference=truth)
