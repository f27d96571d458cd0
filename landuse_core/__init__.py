"""Map a city's land use from hourly activity and a few labelled cells."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, so that `landuse --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
