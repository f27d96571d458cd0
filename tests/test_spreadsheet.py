import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from landuse_core.spreadsheet import guard, unguard


@given(st.lists(st.text("'=+-@\t\r 1a"), min_size=1))
@example(["=1+1", "'=1+1", "-1", "'-1", "-1+1"])
def test_the_guard_stops_formulas_and_can_be_undone(texts):
    guarded = guard(pd.Series(texts))
    assert unguard(guarded).tolist() == texts
    for text in guarded:
        assert not text.startswith(tuple("=+-@\t\r")) or text[1:].isdecimal()
