"""PDF through Typst, which needs neither TeX nor the network."""

import re
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from svm_qp.data.document import (
    Block,
    Bullets,
    Equation,
    Figure,
    Heading,
    Math,
    Paragraph,
    Span,
    Strong,
    Table,
    Text,
    literal,
    spans_of,
)
from svm_qp.data.errors import InputError
from svm_qp.outputs.documents.extra import needs_extra
from svm_qp.outputs.documents.layout import is_short, must_shrink, title_of, unbroken_runs
from svm_qp.outputs.pictures import picture
from svm_qp.outputs.tex.typst import display, inline, quoted


def to_pdf(blocks: Sequence[Block]) -> bytes:
    typst = needs_extra("typst", "PDF")
    source = to_typst(blocks).encode()
    try:
        with tempfile.TemporaryDirectory() as empty:
            # Only under PDF/A is a missing glyph an error, and not a box on the page.
            return _compiler().compile(source, root=empty, pdf_standards="a-2b", timestamp=0)
    except typst.TypstError as error:
        if missing := re.search(r"the text (.*) could not be displayed", error.message):
            raise InputError(
                f"No font on this computer can print {missing[1].strip('`')}. Install one that "
                "can, such as a Noto font, or change the text, or save as HTML or DOCX."
            ) from None
        raise InputError(f"The PDF could not be made: {error.message}.") from None


@cache
def _compiler() -> Any:
    """One for the process: finding the fonts takes longer than a page does."""
    return needs_extra("typst", "PDF").Compiler()


def to_typst(blocks: Sequence[Block]) -> str:
    page = files(__package__).joinpath("page.typ").read_text("utf-8")
    title = f"#set document(title: {quoted(title_of(blocks))})"
    following = [*blocks[1:], None]
    return "\n\n".join([title, page, *map(_block, blocks, following)])


def _block(block: Block, following: Block | None) -> str:
    match block:
        case Heading(text, level):
            return f"#heading(level: {level})[{_line(text)}]"
        case Paragraph(text) if isinstance(following, Equation | Table):
            return f"#block(sticky: true)[{_line(text)}]"
        case Paragraph(text):
            return _line(text)
        case Bullets(items):
            return f"#list({_cells(items)})"
        case Equation(lines):
            formula = display(tuple(lines))
            formula = formula if is_short(block) else f"#over-pages[{formula}]"
            return f"#fitted[{formula}]" if must_shrink(block) else formula
        case Table():
            return _table(block)
        case Figure():
            svg = picture(block, "svg").decode()
            return f"#picture({quoted(svg)})[{_line(block.caption)}]"


def _table(table: Table) -> str:
    width = max(map(len, [table.header, *table.rows]))
    head = f"table.header({_cells(table.header)}), rule, " if any(table.header) else ""
    body = "\n".join(_cells([*row, *[""] * (width - len(row))]) for row in table.rows)
    grid = f"table(columns: {width}, rule, {head}{body} rule)"
    grid = f"fitted({grid})" if must_shrink(table) else grid
    return f"#align(center, block(breakable: {str(not is_short(table)).lower()}, {grid}))"


def _cells(cells: Sequence[Text]) -> str:
    return "".join(f"[{_line(cell)}], " for cell in cells)


def _line(text: Text) -> str:
    return "".join(map(_span, spans_of(text)))


def _span(span: Span) -> str:
    if isinstance(span, Math):
        return inline(span.tex)
    # A line may break at an empty box.
    words = "#box()".join(f"#{quoted(run)}" for run in unbroken_runs(literal(span)))
    if isinstance(span, Strong):
        return f"#strong[#{span.tone}[{words}]]" if span.tone else f"#strong[{words}]"
    return words
