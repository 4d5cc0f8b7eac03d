"""The answer sheet: a row for each student, and a column for each part."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from svm_qp.data.errors import InputError
from svm_qp.data.files.rows import FilePath, Row, naming, read_rows
from svm_qp.homework.assignments.assignment import Assignment
from svm_qp.homework.assignments.roster import squeezed


class Column(NamedTuple):
    problem: int
    """From 1."""
    letter: str
    name: str

    def __str__(self) -> str:
        return f"{self.problem}{self.letter} {self.name}"


@dataclass(frozen=True)
class Submission:
    """One row that holds at least one answer."""

    place: str
    id: str
    name: str
    answers: dict[Column, str]
    spilled: bool
    """Whether the row is longer than the header, so that its cells may have shifted."""


def columns_of(assignment: Assignment) -> list[Column]:
    exercises = next(iter(assignment.variants.values()))
    return [
        Column(number, letter, name)
        for number, exercise in enumerate(exercises, 1)
        for name, letter in exercise.letters.items()
    ]


def blank_sheet(assignment: Assignment) -> list[list[str]]:
    columns = list(map(str, columns_of(assignment)))
    students = [] if assignment.shared else assignment.variants
    return [["id", "name", *columns], *([it.id, it.name, *[""] * len(columns)] for it in students)]


def read_sheet(path: FilePath, assignment: Assignment) -> list[Submission]:
    """Columns are found by name, so they may be reordered and others added."""
    rows = read_rows(path)
    with naming(path):
        header, columns = _header(rows), columns_of(assignment)
        names = list(map(squeezed, header.cells))
        places = {column: _find(column, names) for column in columns}
        id_place = _find("id", names)
    body = [row for row in rows[rows.index(header) + 1 :] if row.cells != header.cells]
    width = max(len(header.cells), min((len(row.cells) for row in body), default=0))
    submissions = []
    for number, cells in body:
        at = dict(enumerate(cells))
        answers = {column: at[j] for column, j in places.items() if at.get(j)}
        spilled = len(cells) > width or any(cells[len(header.cells) :])
        name = at.get(names.index("name"), "") if "name" in names else ""
        if answers or spilled:
            place = f"{Path(path).name}, row {number}"
            submissions.append(Submission(place, at.get(id_place, ""), name, answers, spilled))
    return submissions


def _header(rows: list[Row]) -> Row:
    for row in rows[:20]:
        if row.filled > 1 and "id" in map(squeezed, row.cells):
            return row
    raise InputError("It has no column named id. Fill in the answer sheet that homework wrote.")


def _find(column: Column | str, names: list[str]) -> int:
    """A part's column may be headed by its number and letter alone."""
    short = f"{column.problem}{column.letter}" if isinstance(column, Column) else column
    found = [j for j, name in enumerate(names) if name in (squeezed(str(column)), short)]
    if len(found) != 1:
        raise InputError(
            f"It has {len(found) or 'no'} columns named {str(column)!r}. Use the header of the "
            "answer sheet that homework wrote for this assignment."
        )
    return found[0]
