"""Word and PDF files as text, with their headings and lists marked and tabs between cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files.plain import read_packed, read_text

DOCUMENTS = {".docx", ".pdf"}


def document_text(path: Path, *, marked: bool = False) -> str:
    """Any other file is plain text. Only a `marked` text shows its headings and bullets."""
    suffix = path.suffix.lower()
    if suffix in (".doc", ".rtf", ".odt", ".pages"):
        raise XaiError(f"{path} cannot be read. Save it as .docx or as plain text.")
    if suffix not in DOCUMENTS:
        return read_text(path)
    content = io.BytesIO(read_packed(path))
    try:
        text = "\n".join(_word(content, marked) if suffix == ".docx" else _pdf(content))
    except XaiError:
        raise
    # Each library lets through whatever its parsers raise on a damaged file.
    except Exception as error:
        raise XaiError(f"{path} is damaged or locked ({error}). Save it again.") from None
    # Where a PDF's font does not say which letter a shape is. Alone, before a line, it is a bullet.
    text = re.sub(r"(?m)^\(cid:\d+\) ", "- ", text)
    if re.search(r"\(cid:\d+\)", text):
        raise XaiError(f"Some letters in {path} cannot be read. Paste its text instead.")
    if not text.strip():
        raise XaiError(f"{path} holds no text. If it is a scan, type or paste its words.")
    return text


def tabbed(rows: Iterable[Iterable[str | None]]) -> str:
    """As a spreadsheet pastes."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _word(content: io.BytesIO, marked: bool) -> Iterator[str]:
    import docx
    from docx.table import Table

    counts = Counter[str]()
    for block in docx.Document(content).iter_inner_content():
        if isinstance(block, Table):
            yield "\n" + tabbed(map(_cells, block.rows))
        else:
            # Unlike `.text`, this holds tracked insertions.
            text = "".join(run.text for run in block._p.xpath(".//w:r[not(ancestor::w:del)]"))
            yield (_marker(block, counts) if marked and text.strip() else "") + text


def _cells(row: Any) -> list[str]:
    """A cell that spans columns comes once for each."""
    cells = row.cells
    is_title = all(cell._tc is cells[0]._tc for cell in cells)
    return [cell.text.strip() for cell in cells[: 1 if is_title else None]]


def _marker(paragraph: Any, counts: Counter[str]) -> str:
    """Word keeps a list's numbers apart from its text, and they may be the levels' scores."""
    if paragraph.style.name.startswith(("Heading", "Title")):
        return "# "
    listings = paragraph._p.xpath("w:pPr/w:numPr/w:numId/@w:val")
    (listing, *_) = (
        listings or paragraph.style.element.xpath("w:pPr/w:numPr/w:numId/@w:val") or ["0"]
    )
    if listing == "0":
        return ""
    depth = int((paragraph._p.xpath("w:pPr/w:numPr/w:ilvl/@w:val") or [0])[0])
    numbering = paragraph.part.numbering_part.element
    abstract = f"../w:num[@w:numId={int(listing)}]/w:abstractNumId/@w:val"
    level = f"w:abstractNum[@w:abstractNumId={abstract}]/w:lvl[@w:ilvl={depth}]"
    if depth or numbering.xpath(f"{level}/w:numFmt/@w:val") != ["decimal"]:
        return "  " * depth + "- "
    counts[listing] += 1
    return f"{int((numbering.xpath(f'{level}/w:start/@w:val') or [1])[0]) + counts[listing] - 1}. "


def _pdf(content: io.BytesIO) -> Iterator[str]:
    import pdfplumber

    with pdfplumber.open(content) as document:
        limits.refuse_above(limits.PDF_PAGES, len(document.pages), "pages", "Keep those needed.")
        for page in document.pages:
            parts = []
            for table in page.find_tables():
                rows = [[" ".join((c or "").split()) for c in row] for row in table.extract()]
                parts.append((table.bbox[1], tabbed(rows)))
                page = page.outside_bbox(table.bbox, strict=False)
            bottom = float("inf")
            for line in page.extract_text_lines(return_chars=False):
                after_gap = line["top"] - bottom > 0.7 * (line["bottom"] - line["top"])
                parts.append((line["top"], "\n" * after_gap + line["text"]))
                bottom = line["bottom"]
            yield from (text for _, text in sorted(parts))
