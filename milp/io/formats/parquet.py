"""Parquet, read as the frame that it holds."""

import io

from milp.core.extras import require
from milp.io.formats.binary import damage_named
from milp.io.frames import frame_listing
from milp.io.limits import check_bytes
from milp.io.listing import Listing
from milp.io.reading import Reading


def read(content: bytes, reading: Reading) -> Listing:
    parquet = require("pyarrow.parquet", extra="tables")
    with damage_named("Parquet file"):
        file = parquet.ParquetFile(io.BytesIO(content))
        check_bytes(8 * file.metadata.num_rows * file.metadata.num_columns)
        frame = file.read(use_threads=False, use_pandas_metadata=True).to_pandas(use_threads=False)
    return frame_listing(frame, reading)
