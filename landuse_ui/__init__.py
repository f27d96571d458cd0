"""The dashboard: the frame that every page shares, the map, and the charts."""
