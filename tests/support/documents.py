"""Word, PDF and Excel files with known contents. A list of rows is a table."""

import docx
import openpyxl


def write_word(path, blocks):
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(len(block), len(block[0]))
            for row, cells in zip(table.rows, block, strict=True):
                for cell, text in zip(row.cells, cells, strict=True):
                    cell.text = text
        else:
            document.add_paragraph(*([block] if isinstance(block, str) else block))
    document.save(path)
    return path


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_pdf(path, blocks):
    drawn, top = [], 1900
    for block in blocks:
        for row in block if isinstance(block, list) else [[block]]:
            for column, text in enumerate(row):
                left, safe = 20 + 330 * column, text.replace("(", r"\(").replace(")", r"\)")
                drawn.append(f"BT /F 10 Tf {left + 3} {top + 3} Td ({safe}) Tj ET")
                drawn += [f"{left} {top} 330 14 re S"] * isinstance(block, list)
            top -= 14
    stream = "\n".join(drawn)
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 2800 2000]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n")
    return path
