"""SSK: semi-supervised, self-labelled k nearest neighbours with neighbour smoothing."""

import lazy_loader

# Loaded on first use: only SSKClassifier needs scikit-learn, which is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
