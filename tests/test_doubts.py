import pandas as pd
import pytest

from landuse_core.doubts import doubtful_seeds
from tests.cities import grid_city, real_city

CITY, TRUTH = grid_city(24, noise=0.5, silent=1)
SEEDS = TRUTH[5::7]


def test_wrong_labels_come_first_with_the_right_one_suggested():
    wrong = SEEDS[[SEEDS.index[i] for i in (3, 30, 60)]]
    seeds = SEEDS.copy()
    seeds[wrong.index] = wrong.map({"home": "work", "shop": "home", "work": "shop"})
    table = doubtful_seeds(CITY, seeds)
    assert table["score"].is_monotonic_decreasing
    assert table["score"].between(0, 1).all()
    assert table[:3].set_index("cell_id")["suggested"].to_dict() == wrong.to_dict()
    assert table["label"].tolist() == seeds[table["cell_id"]].tolist()


def test_a_wrong_brush_stroke_is_found_whole():
    stroke = pd.Series("work", [f"c{24 * row + column}" for row in (9, 10) for column in (1, 2, 3)])
    table = doubtful_seeds(CITY, stroke.combine_first(TRUTH[5::17]))
    assert set(table["cell_id"][:6]) == set(stroke.index)


@pytest.mark.parametrize("seeds", [SEEDS, SEEDS[:0], SEEDS[:1], SEEDS.drop_duplicates(), TRUTH])
def test_right_labels_raise_no_doubt(seeds):
    table = doubtful_seeds(CITY, seeds)
    assert table.empty
    assert list(table) == ["cell_id", "label", "suggested", "score"]


def test_the_only_seed_of_a_class_and_a_seed_on_a_silent_cell_are_not_doubted():
    assert doubtful_seeds(CITY, pd.concat([SEEDS, pd.Series({"c0": "work", "c50": "zoo"})])).empty


def test_a_label_for_a_day_part_is_checked_in_that_part_only():
    table = SEEDS.reset_index().assign(day_part="all")
    table.loc[len(table)] = "c50", "work", "evening"
    assert doubtful_seeds(CITY, table).empty
    assert doubtful_seeds(CITY, table, "evening")["cell_id"].tolist() == ["c50"]


def test_most_flipped_seeds_on_helsinki_are_caught():
    city, truth = real_city("helsinki")
    seeds = truth.sample(400, random_state=3)
    classes = truth.unique().tolist()
    seeds[:40] = [classes[classes.index(name) - 1] for name in seeds[:40]]
    assert doubtful_seeds(city, seeds)["cell_id"][:40].isin(seeds.index[:40]).sum() >= 26
