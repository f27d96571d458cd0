from .from_project import export_project as export_project
from .from_project import rebuild as rebuild
from .reading import read_record as read_record
from .report import write_report as write_report
from .writing import write_map as write_map
from .writing import write_seeds as write_seeds
