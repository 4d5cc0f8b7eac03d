"""`svm_qp.write_marks`: the marks, each student's feedback, and the list for the TA."""

from collections.abc import Sequence
from pathlib import Path

from svm_qp.data.arguments import checked_keywords
from svm_qp.files.rows import FilePath
from svm_qp.homework.assignments.grades import Grades, ReviewItem
from svm_qp.outputs.coursework.edits import keep_edits
from svm_qp.outputs.coursework.folder import (
    choose_formats,
    left_over,
    refuse_existing,
    sole_writer,
    write_together,
)
from svm_qp.outputs.coursework.site_uploads import filled_gradebook, packed_feedback
from svm_qp.outputs.coursework.spreadsheets import WRITERS, to_csv
from svm_qp.outputs.documents.saving import render_all

_GRADEBOOK, _PACKED = "gradebook.csv", "feedback.zip"


@checked_keywords
def write_marks(
    grades: Grades,
    output: FilePath = "marks",
    *,
    formats: Sequence[str] | str | None = None,
    force: bool = False,
) -> list[str]:
    """Write marks.csv, marks.xlsx, to-review.csv, the class summary and feedback/.

    The last two are plain text unless `formats` says otherwise. For a course site there are also
    gradebook.csv, if `grade` had a gradebook, and feedback.zip, both ready for upload.

    `force` replaces an earlier run's files. Any that someone has edited is first copied into a
    new subfolder, such as edited-1. Returns notes on what was written and what was kept.

    >>> import svm_qp as svm
    >>> import tempfile, pathlib
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (folder / "plan.toml").write_text('[[problem]]\\ntype = "max-margin"')
    >>> _ = svm.write_homework(folder / "plan.toml", ["s1"], output=folder / "hw", formats="txt")
    >>> _ = (folder / "filled.csv").write_text("id,1a,1b,1c\\ns1,,,1")
    >>> _ = svm.write_marks(svm.grade(folder / "hw", folder / "filled.csv"), folder / "marks")
    >>> (folder / "marks/feedback/s1.txt").exists()
    True
    """
    folder, kinds = Path(output).expanduser(), choose_formats(formats or "txt")
    paths = {
        id: {kind: f"feedback/{report.student.file_stem}.{kind}" for kind in kinds}
        for id, report in grades.reports.items()
    }
    table = grades.table()
    files = {f"marks.{kind}": write(table) for kind, write in WRITERS.items()}
    files["to-review.csv"] = to_csv([ReviewItem._fields, *grades.queries])
    site_notes: list[str] = []
    if grades.gradebook:
        files[_GRADEBOOK], site_notes = filled_gradebook(grades, grades.gradebook)
    with sole_writer(folder):
        documents = [path for by_kind in paths.values() for path in by_kind.values()]
        summaries = [f"summary.{kind}" for kind in kinds]
        refuse_existing(folder, [*files, *summaries, *documents, _PACKED], force)
        pages = [it.describe() for it in (grades.summary, *grades.reports.values())]
        for kind, summary in zip(kinds, summaries, strict=True):
            names = [summary, *(by_kind[kind] for by_kind in paths.values())]
            files |= zip(names, render_all(pages, kind), strict=True)
        feedback = {id: {kind: files[paths[id][kind]] for kind in kinds} for id in paths}
        if packed := packed_feedback(grades, feedback):
            files[_PACKED] = packed
            site_notes.append(f"{_PACKED} has the feedback of everyone who is fully marked.")
        kept, edit_notes = keep_edits(folder, files)
        write_together(folder, kept | files)
    notes = left_over(folder, ["feedback"], files)
    for name in (_GRADEBOOK, _PACKED):
        if name not in files and (folder / name).exists():
            notes.append(f"{name} is left from an earlier run. Do not upload it.")
    written = ", ".join(name for name in files if "/" not in name)
    return [*notes, f"Wrote {written} and feedback in {folder}.", *site_notes, *edit_notes]
