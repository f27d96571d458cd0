from .aggregation import aggregate as aggregate
from .aggregation import read_records as read_records
from .report import Report as Report
