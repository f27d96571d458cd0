from .attributes import read_attributes as read_attributes
from .city import read_city as read_city
from .labels import read_labels as read_labels
from .layers import read_layer as read_layer
from .options import ReadOptions as ReadOptions
from .tables import read_table as read_table
