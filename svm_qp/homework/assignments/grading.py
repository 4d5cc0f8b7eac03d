"""Marks and feedback from answer sheets. What cannot be judged goes to the TA, and gets no mark."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from svm_qp.data.document import Block, Bullets, Heading, Paragraph, Strong, Table, Text
from svm_qp.data.errors import InputError
from svm_qp.data.files.rows import FilePath
from svm_qp.data.progress import track
from svm_qp.data.result import Result
from svm_qp.homework.assignments.assignment import EVERYONE, Assignment, as_mark
from svm_qp.homework.assignments.record import RECORD, read_record
from svm_qp.homework.assignments.roster import Student, identity
from svm_qp.homework.assignments.sheet import Column, Submission, columns_of, read_sheet
from svm_qp.homework.exercise import Exercise
from svm_qp.studies.verdict import Finding

_DATE_SERIAL = re.compile(r"[45][0-9]{4}")
"""A spreadsheet holds a date in these decades as such a number of days."""
_COMMA = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_SHOWN = 20


class Query(NamedTuple):
    """Something for the TA to settle."""

    place: str
    id: str
    part: str
    reason: str


@dataclass(frozen=True)
class Mark:
    column: Column
    answer: str
    earned: Fraction | None
    """None while the answer waits for the TA."""
    worth: Fraction
    feedback: str


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result):
    """One student's feedback."""

    assignment: Assignment
    student: Student
    marks: tuple[Mark, ...]

    @property
    def so_far(self) -> Fraction:
        return sum((mark.earned for mark in self.marks if mark.earned), Fraction(0))

    @property
    def total(self) -> Fraction | None:
        """None while any answer waits for the TA."""
        return None if any(mark.earned is None for mark in self.marks) else self.so_far

    def describe(self) -> Sequence[Block]:
        score = f"{as_mark(self.so_far)} of {as_mark(self.assignment.points)} points"
        pending = " so far. Some answers are still to be marked" * (self.total is None)
        blocks: list[Block] = [
            Heading(f"Feedback: {self.assignment.title}", 1),
            Paragraph([Strong(str(self.student)), f": {score}{pending}."]),
        ]
        for number in range(1, len(self.assignment.problems) + 1):
            items = [_line(mark) for mark in self.marks if mark.column.problem == number]
            blocks += [self.assignment.heading(number), Bullets(items)]
        return blocks


def _line(mark: Mark) -> Text:
    score = (
        "not yet marked"
        if mark.earned is None
        else f"{as_mark(mark.earned)} of {as_mark(mark.worth)}"
    )
    wrote = f" You wrote “{mark.answer[:200]}”." * bool(mark.answer)
    return [
        Strong(f"({mark.column.letter}) {mark.column.name}, {score}."),
        f"{wrote} {mark.feedback}",
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Grades(Result):
    assignment: Assignment
    reports: dict[str, Report]
    """By id, for each student with one usable row."""
    unmarked: dict[Student, str]
    """Every other student, with the reason."""
    queries: tuple[Query, ...]

    def table(self) -> list[list[str | float]]:
        """The marks, under a header. An empty cell is no mark, and not a zero."""
        columns, out_of = columns_of(self.assignment), _rounded(self.assignment.points)
        rows: list[list[str | float]] = [
            ["id", "name", "total", "out of", "status", *map(str, columns)]
        ]
        for report in self.reports.values():
            status = "to review" if report.total is None else "marked"
            earned = [_rounded(mark.earned) for mark in report.marks]
            rows.append(
                [
                    report.student.id,
                    report.student.name,
                    _rounded(report.total),
                    out_of,
                    status,
                    *earned,
                ]
            )
        blanks = [""] * len(columns)
        return rows + [
            [it.id, it.name, "", out_of, why, *blanks] for it, why in self.unmarked.items()
        ]

    def describe(self) -> Sequence[Block]:
        totals = [it.total for it in self.reports.values() if it.total is not None]
        count = len(self.reports) + len(self.unmarked)
        words = f"Fully marked: {len(totals):,} of {count:,} students."
        if totals:
            mean = sum(totals, Fraction(0)) / len(totals)
            words += f" Their mean is {as_mark(mean)} of {as_mark(self.assignment.points)}."
        blocks: list[Block] = [Paragraph(words)]
        if absent := [it.id for it, why in self.unmarked.items() if why == "no answers"]:
            more = ", …" * (len(absent) > _SHOWN)
            blocks.append(
                Paragraph(f"No answers, and so no mark: {', '.join(absent[:_SHOWN])}{more}.")
            )
        if self.queries:
            cut = f" The first {_SHOWN}:" * (len(self.queries) > _SHOWN)
            blocks += [
                Paragraph([Strong(f"To review: {len(self.queries):,}.", "warning"), cut]),
                Table(Query._fields, self.queries[:_SHOWN]),
            ]
        return blocks


def _rounded(points: Fraction | None) -> str | float:
    return "" if points is None else round(float(points), 2)


def grade(record: FilePath, *sheets: FilePath) -> Grades:
    """Mark filled-in answer sheets, CSV or xlsx. The parts of a problem share its points equally.

    `record` is the folder that `write_homework` wrote, or its record.json.
    """
    if not sheets:
        raise InputError("Give the filled-in answer sheet after the record.")
    path = Path(record).expanduser()
    assignment = read_record(path / RECORD if path.is_dir() else path)
    submissions = [row for sheet in sheets for row in read_sheet(sheet, assignment)]
    if not submissions:
        raise InputError(f"{Path(sheets[0]).name} holds no answers. Fill it in and save it first.")
    rows = defaultdict(list)
    for submission in submissions:
        rows[identity(submission.id)].append(submission)
    students = list(assignment.variants)
    if assignment.shared:
        students = [Student(found[0].id, found[0].name) for key, found in rows.items() if key]
    reports, unmarked, queries = {}, {}, []
    for student in track(students, "Marking"):
        found = rows.pop(student.identity, [])
        if reason := _obstacle(found):
            unmarked[student] = "to review" if found else "no answers"
            queries += [Query(row.place, row.id, "", reason) for row in found]
            continue
        exercises = assignment.variants[EVERYONE if assignment.shared else student]
        marks = tuple(_marks(assignment, exercises, found[0]))
        reports[student.id] = Report(assignment, student, marks)
        pending = [mark for mark in marks if mark.earned is None]
        queries += [
            Query(found[0].place, student.id, str(it.column), it.feedback) for it in pending
        ]
    for row in (row for found in rows.values() for row in found):
        reason = "No student has this id." if row.id else "The row has answers but no id."
        queries.append(Query(row.place, row.id[:200], "", reason))
    return Grades(assignment, reports, unmarked, tuple(queries))


def _mark_either_way(
    exercise: Exercise, answers: dict[str, str]
) -> tuple[dict[str, Finding], dict[str, str]]:
    """1,414 could be over a thousand. Where it is right as a decimal, the TA need not be asked."""
    decimals = {
        name: text.replace(",", ".") for name, text in answers.items() if _COMMA.fullmatch(text)
    }
    if decimals:
        findings, _ = exercise.mark(answers | decimals)
        right = {
            name: decimals[name] for name in decimals if name in findings and findings[name].correct
        }
        answers = answers | right
    return exercise.mark(answers)


def _obstacle(rows: Sequence[Submission]) -> str | None:
    if len(rows) != 1:
        return f"This student has {len(rows)} rows with answers. Keep one."
    if rows[0].spilled:
        return "The row has more cells than the header. Put quotes around answers with commas."
    return None


def _marks(
    assignment: Assignment, exercises: Sequence[Exercise], row: Submission
) -> Iterator[Mark]:
    for number, (problem, exercise) in enumerate(
        zip(assignment.problems, exercises, strict=True), 1
    ):
        answers = {it.name: text for it, text in row.answers.items() if it.problem == number}
        findings, unreadable = _mark_either_way(exercise, answers)
        worth = problem.points / len(exercise.parts)
        for name, letter in exercise.letters.items():
            column, answer, finding = (
                Column(number, letter, name),
                answers.get(name, ""),
                findings.get(name),
            )
            if not answer:
                yield Mark(column, answer, Fraction(0), worth, "No answer.")
            elif finding is None:
                yield Mark(column, answer, None, worth, unreadable[name])
            elif not finding.correct and _DATE_SERIAL.fullmatch(answer):
                reason = f"{answer} looks like a fraction that a spreadsheet took for a date."
                yield Mark(column, answer, None, worth, reason)
            else:
                yield Mark(column, answer, worth * finding.correct, worth, finding.feedback)
