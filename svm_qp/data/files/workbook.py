"""One sheet of an xlsx workbook as text cells."""

import io
import re
import zipfile
import zlib
from typing import Any
from unicodedata import normalize

from svm_qp.data import limits
from svm_qp.data.errors import InputError, LimitError

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'][^<>/]*>""")
_DAMAGED = "This is no xlsx workbook, or a damaged one. Save it again as xlsx or CSV."


def read_sheet(content: bytes, name: str | None) -> tuple[str, list[list[str]]]:
    """The named sheet, else the first visible one with a table; and which that was."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_size(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if name is not None and name not in book.sheet_names:
            sheets = ", ".join(map(repr, book.sheet_names))
            raise InputError(f"There is no sheet {name!r}. The sheets are {sheets}.")
        shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        chosen, cells = _first_table(book, shown if name is None else [name])
    except CalamineError:
        raise InputError(_DAMAGED) from None
    form = f"sheet {chosen!r} of an xlsx workbook"
    if name is None and len(shown) > 1:
        form += f" with {len(shown)} sheets (--sheet picks another)"
    return form, [[_as_text(value) for value in row] for row in cells]


def _first_table(book: Any, names: list[str]) -> tuple[str, list[list[Any]]]:
    """A sheet of notes has one column. It is taken only if no sheet has more."""
    fallback: tuple[str, list[list[Any]]] = ("", [])
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        cells = sheet.to_python(skip_empty_area=False)
        if sum(len(row) - row.count("") > 1 for row in cells) > 1:
            return name, cells
        if not fallback[1]:
            fallback = name, cells
    return fallback


def _check_size(content: bytes) -> None:
    """The reader unpacks whole parts, and fills the rectangle up to the farthest cell."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.getinfo("xl/workbook.xml")
            limits.WORKBOOK_BYTES.check(sum(part.file_size for part in archive.infolist()))
            for part in archive.infolist():
                with archive.open(part) as file:
                    cells = _FILLED_CELL.findall(file.read(part.file_size))
                rows = max((int(row) for _, row in cells), default=0)
                columns = max(map(_column_number, {letters for letters, _ in cells}), default=0)
                limits.WORKBOOK_CELLS.check(rows * columns)
    except LimitError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OSError):
        raise InputError(_DAMAGED) from None


def _column_number(letters: bytes) -> int:
    """A is 1 and AA is 27."""
    return sum((code - 64) * 26**power for power, code in enumerate(letters[:8].upper()[::-1]))


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return normalize("NFC", str(value).strip())
