import geopandas as gpd
import numpy as np
import pytest
import shapely

import landuse_core as lu
from landuse_core.buildings import building_seeds, building_types, carry
from landuse_core.read import read_layer
from tests.cities import grid_city, real_city, real_data

CITY, TRUTH = grid_city(3, silent=1)


def footprints(spans, **tags):
    """Lay out buildings 10 m deep, from and to so many metres along the first row of cells."""
    start, end = 514_000 + np.transpose(spans)
    shapes = shapely.box(start, 5_034_050, end, 5_034_060)
    return gpd.GeoDataFrame(tags, geometry=shapes, crs=32632).to_crs(4326)


def test_a_buildings_own_tag_comes_before_what_is_in_it():
    tagged = footprints(
        [(0, 1)] * 6,
        BUILDING=["apartments", "yes", " Church", "yes", "yes", None],
        amenity=["cafe", "cafe", None, "clinic", None, None],
        shop=[None, None, None, None, "no", "bakery"],
    )
    expected = ["Residential", "Entertainment", "Visiting", "Hospital", "", "Entertainment"]
    assert building_types(tagged).astype(object).fillna("").tolist() == expected


def test_a_cell_takes_the_type_with_the_most_area_inside_it():
    spans = [(0, 10), (20, 30), (40, 70), (190, 300), (310, 390), (410, 420)]
    tags = ["house", "house", "office", "retail", "hospital", "yes"]
    seeds = building_seeds(CITY, footprints(spans, building=tags))
    assert seeds.to_dict() == {"c0": "Working", "c1": "Entertainment"}


def test_a_map_is_carried_onto_footprints():
    # In the silent cell; mostly so; in c1; mostly in c2; outside the city.
    shapes = footprints(
        [(0, 10), (170, 210), (250, 260), (390, 440), (900, 910)], name=list("abcde")
    )
    found = carry(CITY, lu.classify(CITY, TRUTH[1:], "samplid"), shapes.set_axis([7] * 5))
    table = found.buildings
    assert table["label"].astype(object).fillna("").tolist() == ["", "shop", "shop", "work", ""]
    assert table["cell_id"].fillna("").tolist() == ["c0", "c1", "c1", "c2", ""]
    assert table["name"].tolist() == list("abcde")
    assert found.detection_rate == 3 / 4
    expected = [[0, 0, 0, 0], [2, 2 / 3, 500, 0.5], [1, 1 / 3, 500, 0.5]]
    np.testing.assert_allclose(found.shares, expected, rtol=0.002)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (footprints([(0, 10)], height=[3]), "no OpenStreetMap tag"),
        (footprints([(0, 10)], building=["yes"]), "five building types"),
        (footprints([(900, 910)], building=["house"]), "No tagged footprint lies in Grid"),
    ],
)
def test_footprints_that_give_no_seed_say_why(shapes, message):
    with pytest.raises(lu.InputError, match=message):
        building_seeds(CITY, shapes)


def test_helsinkis_footprints_seed_a_forest_and_take_its_map():
    city, _ = real_city("helsinki")
    shapes = read_layer(real_data() / "as-published/helsinki/osm_buildings.geojson")
    seeds = building_seeds(city, shapes)
    assert {"Residential", "Working"} <= set(seeds)
    found = carry(city, lu.classify(city, seeds, "random-forest"), shapes)
    assert found.detection_rate == 1
    seeded = found.buildings[found.buildings["cell_id"].isin(seeds.index)]
    assert seeded["label"].tolist() == seeds[seeded["cell_id"]].tolist()
