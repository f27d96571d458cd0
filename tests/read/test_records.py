import pandas as pd
import pytest

import landuse_core as lu
from tests.cities import real_data
from tests.read.samples import means, noted, squares, write

PERSON = "3934712345"


def records(people, header="msisdn,timestamp,tower_id,duration\n"):
    return header + "".join(f"{PERSON}{i:02},2024-03-04 09:{i:02},7,60\n" for i in range(people))


@pytest.fixture
def towers(tmp_path):
    return write(tmp_path, "tower_id,lon,lat\n7,9.18,45.46", "towers.csv")


def test_raw_records_are_pooled(tmp_path, towers):
    write(tmp_path, records(20))
    city = lu.read_city(squares(), tmp_path, towers=towers, name="Here")
    assert sum(means(city, "events").values()) == pytest.approx(20)
    assert noted(city, "Read 20 records")
    assert city.name == "Here"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (records(14), "Everything was withheld"),
        (records(20, header=""), "no header"),
        (records(20, header="abonnent,timestamp,tower_id,duration\n"), "subscriber numbers"),
    ],
)
def test_no_message_shows_a_person(tmp_path, towers, text, message):
    with pytest.raises(lu.InputError, match=message) as refusal:
        lu.read_city(squares(), write(tmp_path, text), towers=towers)
    assert PERSON not in str(refusal.value)


def test_records_beside_counts_are_refused(tmp_path, towers):
    counts = pd.DataFrame({"tower_id": [7], "timestamp": "2024-03-04 09:00", "calls": 1})
    with pytest.raises(lu.InputError, match="on their own"):
        lu.read_city(squares(), [counts, write(tmp_path, records(20))], towers=towers)


def test_bandicoots_one_person_is_withheld():
    folder = real_data() / "as-published/bandicoot"
    with pytest.raises(lu.InputError, match=r"Read 314 records.*Everything was withheld"):
        lu.read_city(None, folder / "ego.csv", towers=folder / "antennas.csv")
