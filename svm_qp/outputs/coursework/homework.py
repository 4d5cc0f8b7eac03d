"""`svm_qp.write_homework`: handouts, keys, the record and the blank answer sheets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path

from svm_qp.data.errors import InputError
from svm_qp.data.files.rows import FilePath, read_rows
from svm_qp.homework.assignments.assignment import EVERYONE, Assignment, draw_assignment
from svm_qp.homework.assignments.plan import Plan, new_seed, read_plan, sample_plan
from svm_qp.homework.assignments.record import RECORD, read_record, to_record
from svm_qp.homework.assignments.roster import Student, check_students, identity, read_class_list
from svm_qp.homework.assignments.sheet import blank_sheet, read_sheet
from svm_qp.outputs.coursework.folder import (
    choose_formats,
    left_over,
    refuse_existing,
    write_together,
)
from svm_qp.outputs.coursework.spreadsheets import WRITERS
from svm_qp.outputs.documents.saving import render_all

_SUBFOLDERS = ("handouts", "keys")
_SHORTEST_SECRET = 12


def write_homework(
    file: FilePath | None = None,
    students: FilePath | Iterable[str] | None = None,
    *,
    output: FilePath = "homework",
    formats: Sequence[str] | str | None = None,
    id_column: str | None = None,
    force: bool = False,
) -> Assignment:
    """Write an assignment into the folder `output`: all of its files, or none.

    Args:
        file: The TOML file. Without one, a sample with one problem of each type.
        students: A class list in CSV or xlsx, or the ids themselves. Without them, everyone gets
            the same problems.
        formats: Replaces those in the file.
        id_column: The class list's column of ids, if its name is not a usual one.
        force: Replace existing files. An answer sheet that someone has edited is still kept.
    """
    folder = Path(output).expanduser()
    plan = sample_plan() if file is None else read_plan(file)
    roster, notes = _roster(students, id_column)
    kinds = choose_formats(formats or plan.formats)
    stems = [f"{sub}/{it.file_stem}" for it in roster or [EVERYONE] for sub in _SUBFOLDERS]
    documents = [f"{stem}.{kind}" for kind in kinds for stem in stems]
    refuse_existing(folder, [RECORD, *(f"answers.{kind}" for kind in WRITERS), *documents], force)

    earlier = read_record(folder / RECORD, verify=False) if (folder / RECORD).exists() else None
    assignment = draw_assignment(plan, roster, _seed(plan, earlier))
    files = {RECORD: to_record(assignment)}
    notes += _add_blank_sheets(files, folder, assignment, earlier)
    pages = [
        page(it) for it in assignment.variants for page in (assignment.handout, assignment.key)
    ]
    rendered = [data for kind in kinds for data in render_all(pages, kind)]
    files |= zip(documents, rendered, strict=True)
    write_together(folder, files)

    if len(assignment.seed) < _SHORTEST_SECRET:
        notes.append("The seed is short, and whoever guesses it can make the keys.")
    notes += [*assignment.notes, *left_over(folder, _SUBFOLDERS, files)]
    notes.append(
        f"Wrote {folder}. Give out only what is in handouts: keys and {RECORD} hold the answers."
    )
    return replace(assignment, notes=tuple(notes))


def _roster(
    students: FilePath | Iterable[str] | None, id_column: str | None
) -> tuple[list[Student] | None, list[str]]:
    if students is None:
        return None, []
    if isinstance(students, str | PathLike):
        roster, note = read_class_list(students, id_column)
        return roster, [note]
    listed = {f"Entry {i}": Student(str(it).strip()) for i, it in enumerate(students, 1)}
    check_students(listed)
    return list(listed.values()), []


def _seed(plan: Plan, earlier: Assignment | None) -> str:
    """A seed that we chose lives on in the record, so that a second run gives the same problems."""
    return plan.seed or (earlier.seed if earlier else new_seed())


def _add_blank_sheets(
    files: dict[str, bytes], folder: Path, assignment: Assignment, earlier: Assignment | None
) -> list[str]:
    """Each goes under the first name that holds no one's work. Returns notes on those that do."""
    notes = []
    for kind, write in WRITERS.items():
        for number in count(1):
            path = folder / f"answers{f'-{number}' * (number > 1)}.{kind}"
            if not path.exists() or _is_untouched(path, earlier):
                break
            if earlier is not None:
                _refuse_to_orphan(path, earlier, assignment)
            notes.append(f"{path.name} has been edited, so it is kept as it is.")
        files[path.name] = write(blank_sheet(assignment))
        if number > 1:
            notes.append(f"The new blank sheet is {path.name}; grade takes several sheets.")
    return notes


def _is_untouched(path: Path, earlier: Assignment | None) -> bool:
    """Whether it holds nothing but what the last blank sheet did."""
    if earlier is None:
        return False
    try:
        rows = read_rows(path)
    except InputError:
        return False
    cells = {cell.lstrip("'") for row in rows for cell in row.cells[:2]}
    rest = [cell for row in rows[1:] for cell in row.cells[2:]]
    ours = {cell.lstrip("'") for row in blank_sheet(earlier) for cell in row[:2]}
    return not any(rest) and cells - {""} <= ours and _has_one_sheet(path)


def _has_one_sheet(path: Path) -> bool:
    from python_calamine import CalamineWorkbook

    if path.suffix != ".xlsx":
        return True
    with path.open("rb") as file:
        return len(CalamineWorkbook.from_filelike(file).sheet_names) == 1


def _refuse_to_orphan(path: Path, earlier: Assignment, assignment: Assignment) -> None:
    """Answers are worth nothing without the record of the problems that they answer."""
    before, after = _problems(earlier), _problems(assignment)
    try:
        answered = {identity(row.id) for row in read_sheet(path, earlier)}
    except InputError:
        answered = set(before)
    for key in before if earlier.shared and answered else answered & set(before):
        if before[key] != after.get(key):
            raise InputError(
                f"{path} holds answers to problems that this run would change or drop (id {key}). "
                "Keep the seed, problems and students as they were, or name another folder."
            )


def _problems(assignment: Assignment) -> dict[str, object]:
    return {
        student.identity: [(it.kind, it.stored, it.convention) for it in exercises]
        for student, exercises in assignment.variants.items()
    }
