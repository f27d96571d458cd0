from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from landuse_core.export.zones import zone_table
from tests.cities import grid_city, real_city
from tests.export.maps import made_up

CITY, _ = grid_city(4)


def zones_of(picture, min_zone_ha=0, city=CITY):
    """Dissolve 4 ha cells drawn as letters; a dot is unclassified."""
    codes = ["abc".find(letter) for letter in picture.replace(" ", "")]
    return zone_table(city, made_up(city, "abc", codes=codes), min_zone_ha)


def sizes(zones):
    return sorted(zip(zones["label"], zones["cells"], strict=True))


def test_cells_join_along_edges_and_not_at_corners():
    assert sizes(zones_of("aab. aab. bba. ....")) == [("a", 1), ("a", 4), ("b", 2), ("b", 2)]


def test_a_small_zone_joins_its_longest_border_and_lowers_the_confidence():
    zones = zones_of("aaab acab aacb bbbb", 8).set_index("label")
    assert zones["cells"].sum() == 16
    assert list(zones.index) == ["a", "b"]
    assert zones.geometry["a"].contains(CITY.ground.shapes["c5"].centroid)
    assert zones["confidence"]["a"] < 0.6 + 0.4 / 3


def test_a_zone_of_exactly_the_minimum_stays_and_a_small_island_goes():
    assert sizes(zones_of("aabb aabb .... c...", 16)) == [("a", 4), ("b", 4)]


def test_hairline_gaps_do_not_split_a_zone():
    city = replace(CITY, cells=CITY.cells.buffer(-0.05).to_frame("geometry"))
    (shape,) = zones_of("a" * 16, city=city).geometry
    assert (shape.geom_type, len(shape.interiors)) == ("Polygon", 0)


@given(st.text("abc", min_size=16, max_size=16), st.sampled_from([0, 8, 20, 64]))
def test_zones_are_valid_large_enough_and_cover_the_cells_once(picture, least):
    zones = zones_of(picture, least)
    assert zones.is_valid.all()
    assert (4 * zones["cells"] >= least).all()
    assert zones.area.sum() == pytest.approx(CITY.ground.area_m2.sum())
    assert zones.union_all().area == pytest.approx(zones.area.sum())
    for _, same in zones.groupby("label"):
        assert len(shapely.get_parts(same.union_all())) == len(same)


@pytest.mark.parametrize("name", ["milan", "singapore"])
def test_published_cells_dissolve_without_loss(name):
    city, _ = real_city(name)
    result = made_up(city, "ab")
    zones = zone_table(city, result, 0)
    assert zones.is_valid.all()
    assert len(zones) < len(city.cells) / 2
    for code, label in enumerate("ab"):
        area = city.ground.area_m2[result.codes == code].sum()
        np.testing.assert_allclose(zones.area[zones["label"] == label].sum(), area, rtol=1e-3)
