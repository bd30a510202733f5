"""Write files whole or not at all, and keep text from becoming a spreadsheet's formula."""

from __future__ import annotations

import csv
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from exactshap._errors import InputError
from exactshap._formats.reading import PathLike

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([./][0-9]+)?(e[+-]?[0-9]+)?")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path to write to. It takes the place of `path` only if all goes well."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is not replaced
            yield Path(path)
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactshap-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    """Write a UTF-8 file."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def spreadsheet_safe(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def number_cell(text: str) -> str:
    """A printed number as a cell that is no formula, and still reads back as that number."""
    return text if spreadsheet_safe(text) == text else f"({text})"


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Rows as CSV in which no cell is a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    # Only the line terminator's own characters make the writer quote a cell.
    writer.writerows(
        [spreadsheet_safe(re.sub("\r\n?", "\n", str(cell))) for cell in row] for row in rows
    )
    return text.getvalue()
