"""CSV files that a spreadsheet opens without running anyone's text as a formula."""

import pandas as pd

# Apostrophes already in front count too, so that `unguard` undoes `guard` for any text.
FORMULA = r"'*[=+\-@\t\r]"
NEGATIVE_NUMBER = r"-[0-9]+(?:\.[0-9]+)?"


def guard(text: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    text = text.astype("str")
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(NEGATIVE_NUMBER), "'" + text)


def unguard(text: pd.Series) -> pd.Series:
    """Take off the apostrophe that `guard` put on."""
    return text.mask(text.str.match(f"'{FORMULA}"), text.str[1:])


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Write a table without its index. The byte order mark tells Excel that it is UTF-8."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "str", "category"]):
        safe[name] = guard(table[name])
    header = guard(table.columns.to_series()).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")
