"""Transcripts as a table: a row for each interview, and on request a column for each question."""

import re
from collections.abc import Sequence
from pathlib import Path

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded, listed, unused_name
from xai_core.files.documents import DOCUMENTS, document_text
from xai_core.files.grid import JSON_FILES, json_records
from xai_core.files.nested import Record
from xai_core.files.recordings import recording_in
from xai_core.files.table import FileTable
from xai_core.text.labels import ANSWERER, Role, person_of, role_of
from xai_core.text.question_lines import with_speakers
from xai_core.text.questions import OPENING, asked_twice, by_question
from xai_core.text.transcript import Transcript, guesses_note, transcript_in
from xai_core.text.turns import asks, asks_of_a_person
from xai_core.text.units import sentences

TRANSCRIPT = "transcript"
_ID = "candidate id"
_FILLER = re.compile(r"(?i)\b(?:you know|right|okay|ok)\?$")
_ONE_TEXT = {".vtt", ".srt", ".md", ".doc", ".rtf", ".odt", *DOCUMENTS}
_NO_ONES_NAME = re.compile(
    rf"(?i)|{ANSWERER}|\w|(?:unknown )?(?:speaker|spk)[ _]?\w*|ch_\d|guest(?:-\d)?"
    r"|customer|user|you"
)
_OPENING = 200


def holds_one_interview(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in _ONE_TEXT
    return not opens_as_table(path) and transcript_in(interview_text(path)) is not None


def interview_text(path: Path) -> str:
    text = document_text(path).strip()
    return text if transcript_in(text) else with_speakers(text)


def opens_as_table(path: Path) -> bool:
    """Whether a text file's first line is a header, and neither prose nor a speaker's turn."""
    first = document_text(path).lstrip().partition("\n")[0]
    return bool(re.search(r"\w[,;\t][^\s\d]", first)) and not re.search(r"\d:\d\d|: ", first)


def recording_in_json(path: Path) -> str | None:
    """As a transcript, if the file is what a speech-to-text tool wrote of one recording."""
    if path.suffix.lower() not in JSON_FILES:
        return None
    return _recording(path, [record for _, record in json_records(path)])


def recording_in_table(path: Path, table: FileTable) -> str | None:
    """As a transcript, if the table's rows are the fragments or turns of one recording."""
    if path.suffix.lower() in JSON_FILES:
        return None
    opening = [dict(zip(table.header, row, strict=True)) for _, row in table.rows[:_OPENING]]
    if _recording(path, opening) is None:
        return None
    if table.problems:
        raise XaiError(f"{table.problems[0][0]} of {path} cannot be read. {table.problems[0].what}")
    return _recording(path, [dict(zip(table.header, row, strict=True)) for _, row in table.rows])


def _recording(path: Path, records: list[Record]) -> str | None:
    try:
        return recording_in(records)
    except XaiError as error:
        raise XaiError(f"{path}: {error}") from None


def table_of_interviews(
    interviews: Sequence[tuple[Path, str]], interviewers: Sequence[str]
) -> FileTable:
    """From each one's file and text. A candidate goes by their name in it, or by the file's."""
    if not any(text for _, text in interviews):
        raise XaiError(f"{interviews[0][0]} is empty. Export it again.")
    rows = []
    taken: set[str] = set()
    doubts: dict[str, str] = {}
    for number, (path, text) in enumerate(interviews, 1):
        try:
            transcript = transcript_in(text, interviewers)
        except XaiError as error:
            raise XaiError(f"{path}: {error}") from None
        if transcript and (question := asked_twice(transcript)):
            raise XaiError(
                f"{path} seems to hold several interviews, as “{question[:60]}” opens more than "
                "one. Save a file for each."
            )
        if transcript and (other := _other_interviewee(transcript, interviewers)):
            raise XaiError(
                f"{path} seems to hold several interviews, as “{other}” answers questions too. "
                "Save a file for each, or name that speaker among the interviewers."
            )
        if transcript and transcript.is_unclear:
            doubts[_ID] = (
                f"{path.name} does not show who is the candidate: {listed(transcript.speakers)}. "
                f"Name the interviewers, unless it is “{transcript.candidate}”."
            )
        elif question := _question_of_nobody(text, transcript):
            doubts[TRANSCRIPT] = (
                f"{path.name} names no speakers, and holds questions such as “{question[:60]}” Is "
                "all of it the candidate's answer? If not, start each turn with “Interviewer:” or "
                "“Candidate:”."
            )
        name = person_of(transcript.candidate) if transcript else ""
        name = unused_name(path.stem if _NO_ONES_NAME.fullmatch(name) else name, taken)
        taken.add(name)
        rows.append((f"{number} ({path.name})", [name, text]))
    return FileTable([_ID, TRANSCRIPT], rows, [], of_interviews=True, doubts=doubts)


def _question_of_nobody(text: str, transcript: Transcript | None) -> str | None:
    """One question in an answer may be rhetorical. More, or one to "you", are a second voice."""
    if transcript and transcript.speakers:
        return None
    said = transcript.candidates_words if transcript else text
    questions = [said[start:end] for start, end in sentences(said) if asks(said[start:end])]
    questions = [question for question in questions if not _FILLER.search(question)]
    is_put_to_someone = any(map(asks_of_a_person, questions))
    return questions[0] if len(questions) > 1 or is_put_to_someone else None


def _other_interviewee(transcript: Transcript, interviewers: Sequence[str]) -> str | None:
    """Someone who only ever answers an interviewer, and never meets the candidate."""
    turns = transcript.turns
    places = [at for at, turn in enumerate(turns) if turn.speaker == transcript.candidate]
    named = set(map(folded, interviewers))
    for speaker in transcript.speakers if transcript.is_guess else ():
        if role_of(speaker) == Role.ASKER or folded(speaker) in named:
            continue
        said = [at for at, turn in enumerate(turns) if turn.speaker == speaker]
        is_apart = said[-1] < places[0] or said[0] > places[-1]
        is_asked = all(at > 0 and asks(turns[at - 1].text) for at in said)
        if is_apart and is_asked and not any(asks(turns[at].text) for at in said):
            return speaker
    return None


def transcripts_in(
    table: FileTable, column: str, interviewers: Sequence[str]
) -> list[Transcript | None]:
    cells = table.column(column)
    read = {cell: transcript_in(cell, interviewers) for cell in dict.fromkeys(cells)}
    return [read[cell] for cell in cells]


def split_by_question(
    table: FileTable, column: str, interviewers: Sequence[str], known: Sequence[str] = ()
) -> FileTable:
    """`known` are questions to expect. A table without any stays as it is."""
    transcripts = transcripts_in(table, column, interviewers)
    parts = iter(by_question([each for each in transcripts if each], known))
    answers = [
        next(parts) if each else {OPENING: cell}
        for each, cell in zip(transcripts, table.column(column), strict=True)
    ]
    questions = list(dict.fromkeys(q for each in answers for q, text in each.items() if text))
    if not {*questions} - {OPENING}:
        return table
    limits.refuse_above(limits.ITEMS, len(questions), "different questions", "Do not split them.")
    at = table.header.index(column)
    rows = [
        (place, [*cells[:at], *(each.get(q, "") for q in questions), *cells[at + 1 :]])
        for (place, cells), each in zip(table.rows, answers, strict=True)
    ]
    asked = [question for question in questions if question != OPENING]
    note = f"Split into {counted(len(asked), 'question')}. Follow-ups stay with theirs, as context."
    return table._replace(
        header=[*table.header[:at], *questions, *table.header[at + 1 :]],
        rows=rows,
        questions={question: question for question in asked},
        bookkeeping=table.bookkeeping | {OPENING},
        answers=tuple(asked),
        doubts={asked[0] if name == column else name: text for name, text in table.doubts.items()},
        notes=(*table.notes, note, *guesses_note(transcripts)),
    )
