"""A program that turns a workbook on standard input into JSON, within a cap on its memory.

It runs apart because the library ends the whole process when it cannot allocate.
"""

import io
import json
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        # macOS does not take this limit.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [
            (
                list(enumerate(workbook.get_sheet_by_name(s.name).to_python(False), 1)),
                s.name,
                s.visible != SheetVisibleEnum.Visible,
            )
            for s in workbook.sheets_metadata
        ]
    except CalamineError as error:
        print(error, file=sys.stderr)
        sys.exit(3)
    print(json.dumps(sheets, default=str))
