"""One recording, as speech-to-text tools write it: in fragments, with times or with speakers.

A tool often gives the same speech several times over: whole, by turn and by word. Each is a
reading. The one that is kept must hold all the words, and the speakers if the file names any.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import plain_name
from xai_core.files.columns import OUTPUT_NAMES
from xai_core.files.nested import Record
from xai_core.text.labels import ANSWERER, ASKER
from xai_core.text.turns import Turn, asks, written_out

# Keys without case or punctuation, in order of preference.
_TEXT = (
    "punctuatedword transcript text display utterance sentence word content value transcription "
    "message segment speech dialogue"
).split()
_START = re.compile(r"(?:ts|time)?(?:start|begin|offset).*|ts|from|time(?:stamps?|code)?")
_END = re.compile(r"(?:ts|time)?(?:end|stop|dur).*|to")
_SPEAKER = "speakername speaker speakerlabel speakertag speakerid participantrole".split()
_CHANNEL = "channel channeltag channellabel".split()
# Other guesses at the same speech, the best first.
_GUESSES = ("alternatives", "nbest")
# A row with one of these is somebody's answer, even if it is timed.
_OF_AN_ANSWER = re.compile(
    r"(candidate|applicant|student|respondent)(id|name)?|participantid|rating|grade|rater.*"
    r"|scores|output|response|answer|question(id|text)?"
)
_ROLE = re.compile(rf"{ASKER}|{ANSWERER}|user|assistant|agent|system|human|ai|bot|gpt|model", re.I)
_MOST_SPEAKERS = 4
_ASKS_FAR_MORE = 0.6
_RECORDING = re.compile(r"(file|audio|recording|interview|conversation|call|session)(id|name)?")
_SECONDS = re.compile(r"(?:PT)?((?:\d+:){0,2}\d+(?:[.,]\d+)?(?:e[+-]?\d\d?)?)s?", re.I)
_CLOSING_MARKS = re.compile(r" (?=[.,?!;:]+(?: |$))")
# Readings differ a little, in how they write numbers and in the fillers that they keep.
_ENOUGH_OF_THE_WORDS = 0.85
_SAMPLE = 200


class Fragment(NamedTuple):
    """A stretch of speech. One without text only says who speaks from then on."""

    text: str
    start: float | None
    speaker: str
    channel: str
    # Which recording it is from, where a file has several.
    recording: str
    is_speech: bool


class _Place(NamedTuple):
    """Where an object lies, with what the objects around it say of it."""

    path: tuple[str, ...] = ()
    speaker: str = ""
    channel: str = ""
    recording: str = ""


def recording_in(records: list[Record]) -> str | None:
    """The speech in a file's records, as a transcript. None if they are no recording."""
    if len(records) > 1 and not _are_fragments(records[:_SAMPLE]):
        return None
    by_path: dict[tuple[str, ...], list[Fragment]] = defaultdict(list)
    for path, fragment in _fragments(records, _Place()):
        by_path[path].append(fragment)
    # A list of answers, each timed from its own start, is no recording wherever it lies.
    readings = [f for f in by_path.values() if _is_speech(f) and not _are_whole_answers(f)]
    if not readings:
        return None
    every = [fragment for fragments in by_path.values() for fragment in fragments]
    if len({fragment.recording for reading in readings for fragment in reading} - {""}) > 1:
        # Where each is an object of its own, each becomes a row of a table.
        if () not in by_path or len(records) == 1:
            return None
        raise XaiError("It holds the fragments of several recordings. Save a file for each.")

    named = [_with_speakers(reading, every) for reading in readings]
    most_letters = max(map(_letters, named))
    whole_text = max((_letters([fragment]) for fragment in every), default=0)
    enough = _ENOUGH_OF_THE_WORDS * max(most_letters, whole_text)
    whole = [reading for reading in named if _letters(reading) >= enough]
    if not whole:
        raise XaiError(
            "Its timed fragments hold only part of its text. Export the recording again, as "
            "WebVTT or as plain text."
        )
    best = max(whole, key=lambda reading: (_speakers(reading) > 1, -len(reading)))
    if _speakers(best) < 2 <= _speakers(every):
        raise XaiError(
            "It names several speakers, but not who says which words. Export the recording again, "
            "as WebVTT or as text with a name before each turn."
        )
    return written_out(_turns(best))


def with_transcript(record: Record) -> Record:
    """A record that holds a conversation in turns gets it as text, in place of its other texts."""
    fields = {plain_name(key): value for key, value in record.items()}
    if not fields.keys().isdisjoint(["response", "answer", *OUTPUT_NAMES]):
        return record
    for key, value in record.items():
        is_list = isinstance(value, list) and all(isinstance(turn, dict) for turn in value)
        if is_list and (speech := recording_in(value)):
            rest = {k: v for k, v in record.items() if k != key and plain_name(k) not in _TEXT}
            return rest | {"transcript": speech}
    return record


def _fragments(value: Any, place: _Place) -> Iterator[tuple[tuple[str, ...], Fragment]]:
    """Every object that has text or a speaker, with its path."""
    members = value if isinstance(value, list) else [value]
    objects = [_fields(member) for member in members if isinstance(member, dict)]
    speaker_keys = _SPEAKER + _other_speaker_keys(objects[:_SAMPLE])
    for number, fields in enumerate(objects):
        # A word's score is how sure the tool is of it.
        is_scored = "score" in fields and "word" not in fields
        if is_scored or any(map(_OF_AN_ANSWER.fullmatch, fields)):
            continue
        is_channel = place.path[-1:] == ("channels",)
        speaker = _label(fields, speaker_keys) or place.speaker
        channel = _label(fields, _CHANNEL) or (str(number) if is_channel else place.channel)
        start, has_span = _timing(fields)
        is_guess = any(key in fields for key in _GUESSES)
        is_speech = bool(speaker) or is_guess or (start is not None and has_span)
        recording = _label(fields, list(filter(_RECORDING.fullmatch, fields))) or place.recording
        # One of several objects that is no speech itself can only hold a recording of its own.
        if len(objects) > 1 and not (is_speech or channel or start is not None):
            recording = f"{recording} {number}"
        text = _text(fields)
        # A chat's "system" turn is its set-up, which nobody said.
        if (text or speaker) and speaker != "system":
            yield place.path, Fragment(text, start, speaker, channel, recording, is_speech)
        for key, inner in fields.items():
            if isinstance(inner, list | dict):
                yield from _fragments(
                    inner, _Place((*place.path, key), speaker, channel, recording)
                )


def _fields(member: Record) -> Record:
    """By their plain names, with the best of any guesses taken in."""
    fields = {plain_name(key): value for key, value in member.items()}
    for key in _GUESSES:
        guesses = fields.get(key)
        if guesses and isinstance(guesses, list) and isinstance(guesses[0], dict):
            fields |= _fields(guesses[0]) | {key: None}
    return fields


def _text(fields: Record) -> str:
    return next((fields[key] for key in _TEXT if isinstance(fields.get(key), str)), "")


def _other_speaker_keys(objects: list[Record]) -> list[str]:
    """Whatever it is called, a field names the speaker if a few values take turns in it, and they
    are roles, or are timed people, or one of them asks far more than another.
    """
    keys = []
    for key in objects[0] if objects else ():
        labels = [_label(fields, [key]) for fields in objects]
        speakers = set(labels)
        if not all(labels) or not 1 < len(speakers) <= _MOST_SPEAKERS or key in _TEXT:
            continue
        are_roles = all(_ROLE.fullmatch(name) and name.isalpha() for name in speakers)
        if are_roles and all(len(name) > 1 for name in speakers):
            keys.append(key)
        elif sum(before != after for before, after in pairwise(labels)) > len(speakers):
            asking = [
                fmean(asks(_text(f)) for f, who in zip(objects, labels, strict=True) if who == name)
                for name in speakers
            ]
            is_timed = _timing(objects[0])[0] is not None
            is_a_person = key in ("participant", "name", "who", "person")
            if (is_timed and is_a_person) or max(asking) - min(asking) > _ASKS_FAR_MORE:
                keys.append(key)
    return keys


def _label(fields: dict[str, Any], keys: Sequence[str]) -> str:
    labels = (str(fields[key]).strip() for key in keys if isinstance(fields.get(key), str | int))
    return next(filter(None, labels), "")


def _timing(fields: Record) -> tuple[float | None, bool]:
    """When it starts, and whether it also says when it ends."""
    has_end = any(map(_END.fullmatch, fields))
    for key in filter(_START.fullmatch, fields):
        value = fields[key]
        if isinstance(value, str) and len(ends := re.split(r"-->| [-–] ", value)) == 2:
            value = ends
        if (start := _seconds(value)) is not None:
            return start, has_end or isinstance(value, list | dict)
    return None, False


def _seconds(value: Any) -> float | None:
    """Only the order of times matters, so their unit need not be known."""
    if isinstance(value, list):
        return _seconds(value[0]) if value else None
    if isinstance(value, dict):
        if "seconds" in value or "nanos" in value:
            return (_seconds(value.get("seconds")) or 0) + (_seconds(value.get("nanos")) or 0) / 1e9
        return _seconds(value.get("from", value.get("start")))
    if not (match := _SECONDS.fullmatch("".join(str(value).split()))):
        return None
    parts = reversed(match[1].replace(",", ".").split(":"))
    return float(sum(float(part) * 60**place for place, part in enumerate(parts)))


def _is_speech(fragments: list[Fragment]) -> bool:
    said = [fragment for fragment in fragments if fragment.text.strip()]
    return 2 * sum(fragment.is_speech for fragment in said) > len(said)


def _are_fragments(records: list[Record]) -> bool:
    """As against records that each hold an answer, or a whole recording."""
    inside = list(_fragments(records, _Place()))
    rows = [fragment for path, fragment in inside if not path]
    return _is_speech(rows) and not _are_whole_answers(rows)


def _are_whole_answers(rows: list[Fragment]) -> bool:
    """In a recording, time goes on and speakers speak again."""
    if len(rows) == 1:
        return False
    if len({row.recording for row in rows}) == len(rows):
        return True
    starts = [row.start for row in rows if row.start is not None]
    if len(starts) > 1:
        return len(set(starts)) == 1
    return _speakers(rows) == len(rows) > 2


def _letters(fragments: Sequence[Fragment]) -> int:
    return sum(character.isalnum() for fragment in fragments for character in fragment.text)


def _speakers(fragments: Sequence[Fragment]) -> int:
    return len({fragment.speaker for fragment in fragments} - {""})


def _with_speakers(reading: list[Fragment], every: list[Fragment]) -> list[Fragment]:
    """A speaker is named with the words, or by their channel, or in a timetable of turns."""
    reading = [fragment for fragment in reading if fragment.text.strip()]
    labelled = [fragment for fragment in reading if fragment.speaker]
    labelled_starts = {fragment.start for fragment in labelled} - {None}
    # Some tools give the words twice in one list: first without their speakers, then with them.
    reading = [f for f in reading if f.speaker or f.start not in labelled_starts]
    if len({fragment.channel for fragment in reading} - {""}) > 1 and _speakers(reading) < 2:
        return _in_order([fragment._replace(speaker=fragment.channel) for fragment in reading])
    timetable = sorted((f.start, f.speaker) for f in every if f.start is not None and not f.text)
    # A fragment of several words may run on past a change of speaker.
    if labelled or not timetable or any(len(f.text.split()) > 3 for f in reading):
        return _in_order(reading)
    starts = [start for start, _ in timetable]
    return [
        fragment._replace(speaker=timetable[max(bisect_right(starts, fragment.start) - 1, 0)][1])
        if fragment.start is not None
        else fragment
        for fragment in reading
    ]


def _in_order(reading: list[Fragment]) -> list[Fragment]:
    """Channels are listed one after the other. Anything else is in the order that it was said."""
    if all(before.channel == after.channel for before, after in pairwise(reading)):
        return reading
    timed = []
    start = 0.0
    for fragment in reading:
        start = start if fragment.start is None else fragment.start
        timed.append((start, fragment))
    return [fragment for _, fragment in sorted(timed, key=lambda pair: pair[0])]


def _turns(reading: list[Fragment]) -> list[Turn]:
    """What names no speaker, as a full stop does not, goes on from the last."""
    speaker = next((fragment.speaker for fragment in reading if fragment.speaker), "")
    said = []
    for fragment in reading:
        speaker = fragment.speaker or speaker
        said.append(Turn(speaker, fragment.text))
    turns = []
    for speaker, parts in groupby(said, key=lambda turn: turn.speaker):
        text = " ".join(word for part in parts for word in part.text.split())
        is_only_a_mark = len(speaker) == 1 or speaker.isdigit()
        name = f"Speaker {speaker}" if is_only_a_mark else speaker
        turns.append(Turn(name, _CLOSING_MARKS.sub("", text)))
    return turns
