"""Made-up cities that have what every method needs."""

from dataclasses import replace

from tests.cities import grid_city


def trip_city(side=9, **keywords):
    return grid_city(side, channels=("departures", "arrivals"), **keywords)


def with_values(city, values):
    return replace(city, activity=replace(city.activity, values=values))


def reordered(city, order):
    return replace(with_values(city, city.activity.values[order]), cells=city.cells.iloc[order])
