"""What an aggregation read, used and withheld. It holds counts alone, never a value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Report:
    """The account of one aggregation: `records` = `unusable` + `excluded` + `withheld` + `used`.

    Attributes:
        records: Rows read.
        unusable: Rows by what is wrong with them.
        excluded: Rows outside the chosen dates.
        withheld: Usable records in a place and hour of fewer than `min_people` people.
        min_people: The threshold.
        remarks: Further sentences for the user.
        cells: The file written, like `activity` and `trips`.
    """

    records: int
    unusable: Mapping[str, int]
    excluded: int
    withheld: int
    min_people: int
    remarks: tuple[str, ...] = ()
    cells: Path | None = field(default=None, kw_only=True)
    activity: Path | None = field(default=None, kw_only=True)
    trips: Path | None = field(default=None, kw_only=True)

    @property
    def used(self) -> int:
        """The records behind the figures."""
        return self.records - sum(self.unusable.values()) - self.excluded - self.withheld

    @property
    def everything_withheld(self) -> bool:
        """Whether every figure is 0."""
        return self.used == 0

    @property
    def notes(self) -> tuple[str, ...]:
        """The account in sentences."""
        notes = [f"Read {self.records:,} records.", *describe_unusable(self.unusable)]
        if self.excluded:
            notes.append(f"Left out, as outside the chosen dates: {self.excluded:,}.")
        if self.everything_withheld:
            notes.append(
                f"Everything was withheld: no place has {self.min_people} different people in any "
                "hour, so every figure is 0. Use the records of more people."
            )
        else:
            share = self.withheld / (self.withheld + self.used)
            notes.append(
                f"Withheld {self.withheld:,} records ({share:.1%}), from places and hours with "
                f"fewer than {self.min_people} different people. Those figures are written as 0."
            )
        return (*notes, *self.remarks)


def describe_unusable(unusable: Mapping[str, int]) -> list[str]:
    """Give a sentence for each reason."""
    return [f"Left out, with {reason}: {rows:,}." for reason, rows in unusable.items()]
