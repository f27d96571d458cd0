import numpy as np
import pytest

import landuse_core as lu
from landuse_core.cli import main
from tests.rasters import write_image
from tests.read.samples import means, squares, write


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Make a project of two cells with one seed, and return a way to import more into it."""
    monkeypatch.chdir(tmp_path)
    squares().to_file("cells.gpkg")
    write(tmp_path, "Ort,timestamp,calls\na,2024-03-01T08:00Z,1\nb,2024-03-01T08:00Z,2", "2024.csv")
    write(tmp_path, "Ort,timestamp,calls\nb,2025-03-07T08:00Z,5", "2025.csv")
    write(tmp_path, "cell_id,label\na,home", "seeds.csv")

    def run(flags):
        return main(["import", "town", *flags.split()])

    reading = "--column cell=Ort --timezone Europe/Rome --weekend fri,sat --end 2024-12-31"
    assert run(f"--cells cells.gpkg --activity 2024.csv --seeds seeds.csv {reading}") == 0
    return run


def test_next_years_activity_reuses_the_options_and_keeps_the_rest(tmp_path, run, capsys):
    write(tmp_path, "cell_id,shops\nb,4", "shops.csv")
    assert run("--attributes shops.csv --context cells.gpkg --reference seeds.csv --name Town") == 0
    assert run("--activity 2025.csv") == 0
    project = lu.Project("town.landuse")
    assert means(project.city) == {("b", "weekend", 9): 5}
    assert project.seeds()["label"].tolist() == project.reference()["label"].tolist() == ["home"]
    assert project.city.attributes.loc["b", "shops"] == 4
    assert (project.city.name, list(project.layers())) == ("Town", ["cells"])
    assert "show as no data: 'a'" in capsys.readouterr().err


def test_an_image_becomes_attributes(tmp_path, run):
    red, infrared = np.full((20, 40), 1), np.tile(np.repeat([3, 1], 20), (20, 1))
    write_image(tmp_path / "scene.tif", [red, infrared])
    assert run("--image scene.tif --bands B4,B8") == 0
    ndvi = lu.Project("town.landuse").city.attributes["NDVI"]
    assert ndvi.to_dict() == pytest.approx({"a": 0.5, "b": 0})


def test_tagged_buildings_add_seeds(run):
    footprints = squares(["yes", "office"], "building")
    footprints.set_geometry(footprints.buffer(-50)).to_file("buildings.gpkg")
    assert run("--building-seeds buildings.gpkg --seeds seeds.csv") == 1
    assert run("--building-seeds buildings.gpkg") == 0
    seeds = lu.Project("town.landuse").seeds().set_index("cell_id")["label"]
    assert seeds.to_dict() == {"a": "home", "b": "Working"}


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--activity 2025.csv --seeds missing.csv", 1),
        ("--activity 2025.csv --cells b.gpkg", 1),
        ("--activity 2025.csv --seeds many.csv", 1),
        ("--timezone UTC", 1),
        ("--activity 2025.csv --dry-run", 0),
    ],
)
def test_a_failed_import_or_a_dry_run_leaves_the_project_as_it_was(tmp_path, run, flags, code):
    squares(["b"]).to_file("b.gpkg")
    project = lu.Project("town.landuse")
    for number in range(49):
        project.add_class(f"use {number}")
    write(tmp_path, "cell_id,label\nb,one class too many", "many.csv")
    before = (tmp_path / "town.landuse").read_bytes()
    assert run(flags) == code
    assert (tmp_path / "town.landuse").read_bytes() == before
