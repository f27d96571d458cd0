from .writing import write_map as write_map
from .writing import write_seeds as write_seeds
