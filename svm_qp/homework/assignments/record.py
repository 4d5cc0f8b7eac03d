"""The JSON record. It holds each problem itself, so grading never draws one again."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from svm_qp.data import limits
from svm_qp.data.conventions import Convention
from svm_qp.data.errors import InputError
from svm_qp.data.files.rows import naming
from svm_qp.data.numbers import to_positive
from svm_qp.data.progress import track
from svm_qp.homework.assignments.assignment import Assignment, Problem
from svm_qp.homework.assignments.roster import Student
from svm_qp.homework.exercise import Exercise
from svm_qp.homework.exercises import TYPES
from svm_qp.homework.exercises.own import OwnProblem

FORMAT = 1
RECORD = "record.json"
_DAMAGED = "It is no homework record, or a damaged one. Use the record.json that homework wrote."
_TYPES: dict[str, type[Exercise]] = TYPES | {OwnProblem.kind: OwnProblem}


def to_record(assignment: Assignment) -> bytes:
    """A line for each student, so that a late enrolment shows as one line in a diff."""
    head = {
        "format": FORMAT,
        "title": assignment.title,
        "instructions": assignment.instructions,
        "seed": assignment.seed,
        "convention": asdict(assignment.convention),
        "shared": assignment.shared,
        "problems": [{"title": it.title, "points": str(it.points)} for it in assignment.problems],
    }
    students = [
        asdict(student)
        | {"problems": [{"type": it.kind, "data": it.stored, "key": it.key} for it in exercises]}
        for student, exercises in assignment.variants.items()
    ]
    lines = [f"{_dump(name)}: {_dump(value)}," for name, value in head.items()]
    lines += ['"students": [', ",\n".join(map(_dump, students)), "]"]
    return "\n".join(["{", *lines, "}\n"]).encode()


def read_record(path: Path, verify: bool = True) -> Assignment:
    """`verify` solves each problem, and requires that the grader accepts its recorded key."""
    with naming(path):
        try:
            limits.FILE_BYTES.check(path.stat().st_size)
            record = json.loads(path.read_bytes())
            if record["format"] != FORMAT:
                raise InputError(
                    f"It has format {record['format']!r:.20}, but this version of svm-qp reads "
                    f"format {FORMAT}. Upgrade svm-qp."
                )
            assignment = _assignment(record)
            if verify:
                _verify(assignment, record)
            return assignment
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            raise InputError(_DAMAGED) from None


def _assignment(record: dict[str, Any]) -> Assignment:
    convention = Convention(**record["convention"])
    problems = [
        Problem(str(it["title"]), to_positive(it["points"], "points")) for it in record["problems"]
    ]

    @cache
    def exercise(kind: str, data: str) -> Exercise:
        """Students who have the same problem share one solve."""
        return _TYPES[kind](**json.loads(data), convention=convention)

    variants = {
        Student(str(student["id"]), str(student["name"])): tuple(
            exercise(it["type"], _dump(it["data"]))
            for it, _ in zip(student["problems"], problems, strict=True)
        )
        for student in record["students"]
    }
    if not variants:
        raise InputError(_DAMAGED)
    title, instructions, seed = (str(record[name]) for name in ("title", "instructions", "seed"))
    return Assignment(
        title, instructions, seed, convention, tuple(problems), variants, record["shared"]
    )


def _verify(assignment: Assignment, record: dict[str, Any]) -> None:
    students = list(zip(assignment.variants.values(), record["students"], strict=True))
    for exercises, student in track(students, "Solving the recorded problems"):
        for exercise, stored in zip(exercises, student["problems"], strict=True):
            if not exercise.check(stored["key"]).correct:
                raise InputError(_DAMAGED)


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
