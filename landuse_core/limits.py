"""Sizes past which input is refused. Each lies well above real use."""

MAX_CELLS = 1_000_000
MAX_CLASSES = 50
MAX_CHANNELS = 64
MAX_UNZIPPED_BYTES = 4 * 2**30
MAX_TABLE_BYTES = 64 * 2**30
MAX_UPLOAD_MB = 500
