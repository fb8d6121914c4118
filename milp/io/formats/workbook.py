"""A sheet of an Excel or OpenDocument workbook, read as the table that it would be saved as."""

import csv
import io
import zipfile
from dataclasses import replace
from typing import Any

from milp.core.extras import require
from milp.io.formats import table
from milp.io.formats.binary import ZIP_ALLOWANCE, chosen_part, damage_named
from milp.io.limits import check_bytes, check_expansion
from milp.io.listing import Listing, shown
from milp.io.reading import Reading
from milp.io.source import decoded


def read(content: bytes, reading: Reading) -> Listing:
    calamine = require("python_calamine", extra="tables")
    with damage_named("workbook"):
        if content.startswith(b"PK"):
            size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            check_expansion(len(content), size, ZIP_ALLOWANCE)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
        name = chosen_part([name for name in sheets if sheets[name].height], "sheet", reading)
        check_bytes(8 * sheets[name].height * sheets[name].width)
        rows = sheets[name].to_python(skip_empty_area=False)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_cell, row) for row in rows)
    listing = table.read(decoded(text.getvalue()), replace(reading, sheet=None), "\t")
    listing.notes.insert(0, f"sheet {shown(name)}")
    return listing


def _cell(value: Any) -> Any:
    """A workbook keeps every number as a float, so the vertex 7 comes as 7.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
