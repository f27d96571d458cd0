"""Users' files to a City, labels, attributes and layers."""

import lazy_loader

# Loaded on first use, so that reading one table does not import the geometry libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
