"""The class list, and what makes two ids the same student."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from svm_qp.data import limits
from svm_qp.data.errors import InputError
from svm_qp.data.files.rows import FilePath, Row, naming, read_rows

_ID_HEADERS = (
    *("id", "studentid", "sisuserid", "studentnumber", "studentno", "idnumber", "userid"),
    *("orgdefinedid", "sid", "netid", "username", "login", "email", "emailaddress"),
)
_NAME_HEADERS = ("name", "studentname", "fullname", "student")
_NAME_PARTS = (("firstname", "givenname", "first"), ("lastname", "surname", "familyname", "last"))
_PLAIN = re.compile(r"[a-z0-9](?:[a-z0-9._@-]{0,58}[a-z0-9])?", re.ASCII | re.IGNORECASE)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_NOT_A_STUDENT = re.compile(r"(grand |sub)?totals?:?|points possible", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""

    @property
    def identity(self) -> str:
        return identity(self.id)

    @property
    def file_stem(self) -> str:
        """The id where every system takes it as a file's name; else its letters and a hash."""
        if _PLAIN.fullmatch(self.id) and not _WINDOWS_DEVICE.fullmatch(self.id):
            return self.id
        letters = unicodedata.normalize("NFKD", self.id).encode("ascii", "ignore").decode()
        digest = hashlib.sha256(self.identity.encode()).hexdigest()[:8]
        return "-".join([*re.findall("[A-Za-z0-9]+", letters[:40]), digest])

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


def identity(written: str) -> str:
    """An id without what spreadsheets and typists change: case, spacing and leading zeros."""
    text = " ".join(unicodedata.normalize("NFKC", written).casefold().lstrip("'").split())
    number = re.fullmatch(r"0*([0-9]+)(?:\.0+)?", text[:200])
    return number[1] if number else text


def squeezed(header: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, header.casefold()))


def read_class_list(path: FilePath, id_column: str | None = None) -> tuple[list[Student], str]:
    """The students, and a sentence on how the file was read."""
    rows = [row for row in read_rows(path) if not row.cells[0].startswith("# ")]
    with naming(path):
        header = _find_header(rows, id_column)
        ids, names = _columns(header, id_column) if header else _without_a_header(rows)
        students = {}
        for row in rows[rows.index(header) + 1 if header else 0 :]:
            cells = dict(enumerate(row.cells))
            if (header and row.cells == header.cells) or _is_summary(row):
                continue
            name = " ".join(" ".join(cells.get(j, "") for j in names).split())
            students[f"Row {row.number}"] = Student(cells.get(ids, ""), name)
        check_students(students)
    source = f"the column {header.cells[ids]!r}" if header else "the first column, with no header"
    return list(students.values()), f"The ids come from {source}."


def check_students(students: dict[str, Student]) -> None:
    """Each student, under the name of their place in the list."""
    if not students:
        raise InputError("The class list has no students.")
    limits.STUDENTS.check(len(students))
    seen: dict[tuple[str, str], str] = {}
    for place, student in students.items():
        if not squeezed(student.id):
            raise InputError(f"{place} has no id. Give it one, or delete it.")
        if _ROUNDED.fullmatch(student.id):
            raise InputError(
                f"{place} has the id {student.id}, which a spreadsheet has rounded. Export the "
                "list again, with the ids as text."
            )
        if max(len(student.id), len(student.name)) > 200:
            raise InputError(f"{place} has an id or name of over 200 characters. Shorten it.")
        if re.search(r"[\x00-\x1f\x7f]", student.id + student.name):
            raise InputError(f"{place} has a line break or a control character. Remove it.")
        for key in ("id", student.identity), ("file", student.file_stem.lower()):
            if (other := seen.setdefault(key, place)) != place:
                raise InputError(
                    f"{other} and {place.lower()} have the ids {students[other].id!r} and "
                    f"{student.id!r}. Ids must differ by more than case or leading zeros."
                )


def _is_summary(row: Row) -> bool:
    return bool(_NOT_A_STUDENT.fullmatch(next(filter(None, row.cells))))


def _find_header(rows: Sequence[Row], id_column: str | None) -> Row | None:
    known = {squeezed(id_column)} if id_column else {*_ID_HEADERS, *_NAME_HEADERS, *_NAME_PARTS[1]}
    headers = [row for row in rows[:20] if known & set(map(squeezed, row.cells))]
    if id_column and not headers:
        raise InputError(f"There is no column {id_column!r}. Check --id-column.")
    return max(headers, key=lambda row: row.filled, default=None)


def _columns(header: Row, id_column: str | None) -> tuple[int, list[int]]:
    """The position of the ids, and those of the cells that make up a name."""
    cells = list(map(squeezed, header.cells))

    def find(names: Sequence[str]) -> list[int]:
        return [cells.index(name) for name in names if name in cells][:1]

    names = find(_NAME_HEADERS) or find(_NAME_PARTS[0]) + find(_NAME_PARTS[1])
    ids = find([squeezed(id_column)] if id_column else _ID_HEADERS)
    if not ids and header.filled == 1:
        ids = names
    if not ids:
        raise InputError(
            f"None of its columns ({', '.join(filter(None, header.cells))[:200]}) is named id. "
            "Name the one that holds the ids with --id-column."
        )
    return ids[0], names


def _without_a_header(rows: Sequence[Row]) -> tuple[int, list[int]]:
    """Ids, and perhaps names. A first row unlike the rest is more likely a title or a header."""
    digits = [any(map(str.isdigit, row.cells[0])) for row in rows]
    widths = {row.filled for row in rows}
    if (
        len(widths) > 1
        or max(widths, default=0) > 2
        or (len(rows) > 1 and digits[0] < all(digits[1:]))
    ):
        raise InputError(
            "It is not clear which cells are ids. Put id,name above the columns, or name the "
            "column of ids with --id-column."
        )
    return 0, [1]
