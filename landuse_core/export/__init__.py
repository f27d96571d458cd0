"""GIS layers, styles, print maps and the report."""

import lazy_loader

# The names load on first use, so that a command's help can list the formats quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
