"""Who said what, from a transcript as meeting tools, subtitlers and typists write one."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import webvtt

from xai_core.base.errors import XaiError
from xai_core.text.labels import ANSWERER, ASKER, NAME, Label, Role, label_at, person_of, role_of

_CLOCK = r"\d{1,2}:\d\d?(?::\d\d?)?(?:[.,]\d+)?"
_TIME = rf"(?:[\[(]?{_CLOCK}(?: ?(?:-->|-|–) ?{_CLOCK})?[\])]?)"
_CUE_TIMES = re.compile(rf"(?m)^ *{_CLOCK} *--> *{_CLOCK}.*$")
_DASH = r"(?:[-–—]|>>) *"
_SPEAKS = re.compile(
    rf"(?:{_DASH})?\[?(?P<name>{NAME}|{ASKER}|{ANSWERER})(?:\]:?|:) +(?P<text>.*)", re.S | re.I
)
_MAY_CHANGE_SPEAKER = re.compile(rf"\n *(?:{_DASH})?| {_DASH}")
_TIMED = re.compile(
    rf"(?mi)^[ \t]*(?:(?P<before>{NAME}|{ASKER}|{ANSWERER})[ \t]+(?:- )?{_TIME}"
    rf"|{_TIME}[ \t]*(?:- |\n)?(?P<after>{NAME}|{ASKER}|{ANSWERER})(?<![.,]))[ \t]*:?[ \t]*$"
)
_BRACKETED = re.compile(rf"(?!{_TIME})\[(?P<name>[^][]+)\]: (?P<text>.*)")
_LONE_TIME = re.compile(rf"(?m)^[ \t]*{_TIME}[ \t]*$|^[ \t]*\[{_CLOCK} --> {_CLOCK}\]")
_TOOL_NOTICE = re.compile(
    r"(?mi)^(?:.{0,60} (?:(?:started|stopped) transcription|(?:joined|left) the meeting)"
    r"|transcribed by \S+)[ \t]*$"
)
_MAY_OPEN_A_TURN = re.compile(r"(?mi)^|\| *|(?<=[.?!] )(?=(?:interviewer|candidate|interviewee):)")
_SPEAKING_ROLES = (Role.ASKER, Role.ANSWERER, Role.ANYONE)
_ASKS = re.compile(
    r"[?？]|(?:^|[.!,] )(?:please |now |so )?(?:tell (?:me|us)|describe|explain|share (?:an?|with)"
    r"|give (?:me |us )?an?|(?:walk|talk|take) (?:me|us)"
    r"|i['’]d like (?:you )?to (?:hear|know|tell))\b",
    re.I,
)
_ADDRESSES = re.compile(r"(?i)\b(?:you|your|yourself|tell (?:me|us)|a time)\b")


class Turn(NamedTuple):
    """What one speaker says before the next one speaks."""

    # Empty where the transcript names nobody.
    speaker: str
    text: str


def asks(text: str) -> bool:
    return bool(_ASKS.search(text))


def asks_of_a_person(text: str) -> bool:
    """As an interviewer does, and a quiz or a rhetorical question does not."""
    return asks(text) and bool(_ADDRESSES.search(text))


def turns_in(text: str, speakers: Sequence[str] = ()) -> list[Turn]:
    """None for a text that is no transcript. `speakers` are names known to be in it."""
    # A terminal's log colours its lines, which would hide who speaks them.
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return (
        _subtitles(text)
        or _in_brackets(text)
        or max(_under_times(text), _after_labels(text, speakers), key=_named_turns)
        or _timed(text)
    )


def _named_turns(turns: list[Turn]) -> int:
    return sum(bool(turn.speaker) for turn in turns)


def written_out(turns: Sequence[Turn]) -> str:
    """As text that `turns_in` reads back, whatever the speakers are called."""
    if len({turn.speaker for turn in turns}) == 1:
        return " ".join(turn.text for turn in turns)
    names = (" ".join(turn.speaker.replace("]", ")").replace("[", "(").split()) for turn in turns)
    return "\n".join(f"[{name}]: {turn.text}" for name, turn in zip(names, turns, strict=True))


def _in_brackets(text: str) -> list[Turn]:
    """Every line opens with its speaker, as in "[Ann]: Hello"."""
    if not text.startswith("["):
        return []
    lines = [_BRACKETED.fullmatch(line) for line in text.split("\n") if line.strip()]
    turns = [Turn(line["name"], line["text"].strip()) for line in lines if line]
    are_parts = any(role_of(turn.speaker) == Role.PART_OF_AN_ANSWER for turn in turns)
    return _joined(turns) if len(turns) == len(lines) and not are_parts else []


def _subtitles(text: str) -> list[Turn]:
    text = "\n".join(map(str.rstrip, text.lstrip("\ufeff \r\n").split("\n")))
    if not re.match(r"WEBVTT|\d+ *\n *\d+:\d+:\d+[,.]\d+ *-->", text):
        return []
    try:
        cues = webvtt.from_buffer(io.StringIO(text), "vtt" if text[0] == "W" else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise XaiError(f"The subtitles cannot be read ({error}). Export them again.") from None
    if len(cues) < len(_CUE_TIMES.findall(text)) or not cues:
        raise XaiError("Some subtitles cannot be read. Put an empty line after each.")
    openings = (_SPEAKS.match(cue.text) for cue in cues)
    speakers = {opening["name"].casefold() for opening in openings if opening}
    said = [piece for cue in cues for piece in _pieces_of(cue, speakers)]
    named = [None if piece.speaker else _SPEAKS.fullmatch(piece.text) for piece in said]
    roles = {n["name"].casefold() for n in named if n and role_of(n["name"]) in _SPEAKING_ROLES}
    # A cue may open with "Remember: …" by chance. Speakers are named from the first one on, or
    # by their roles.
    if named[0] or len(roles) > 1:
        said = [
            Turn(n["name"], n["text"]) if n else piece for n, piece in zip(named, said, strict=True)
        ]
    return _joined(said)


def _pieces_of(cue: webvtt.Caption, speakers: set[str]) -> Iterator[Turn]:
    """A cue may hold several turns, each after a voice's tag or a speaker's label."""
    for voiced in re.split(r"(?!\A)(?=<v[ .])", cue.raw_text):
        part = webvtt.Caption(text=voiced)
        text = html.unescape(part.text)
        starts = [0]
        for mark in _MAY_CHANGE_SPEAKER.finditer(text):
            label = _SPEAKS.match(text, mark.end())
            if label and _changes_speaker(mark[0], label["name"], speakers):
                starts.append(mark.start())
        for start, end in pairwise([*starts, len(text)]):
            yield Turn(part.voice or "", " ".join(text[start:end].split()))


def _changes_speaker(mark: str, name: str, speakers: set[str]) -> bool:
    role = role_of(name)
    opens_with_a_dash = mark.startswith("\n") and bool(mark.strip())
    is_known = name.casefold() in speakers or (role in _SPEAKING_ROLES and len(name) > 1)
    return role != Role.PART_OF_AN_ANSWER and (is_known or opens_with_a_dash)


def _joined(said: list[Turn]) -> list[Turn]:
    """What names no speaker goes on from the last."""
    for place in range(1, len(said)):
        said[place] = said[place]._replace(speaker=said[place].speaker or said[place - 1].speaker)
    by_speaker = groupby((turn for turn in said if turn.text), lambda turn: turn.speaker)
    return [Turn(name, " ".join(turn.text for turn in turns)) for name, turns in by_speaker]


def _under_times(text: str) -> list[Turn]:
    """A speaker and a time on one line, and the words below. Above the first stands a title."""

    def speaker_in(mark: re.Match[str]) -> str:
        return mark["before"] or mark["after"]

    marks = [
        mark
        for mark in _TIMED.finditer(text)
        if role_of(speaker_in(mark)) != Role.PART_OF_AN_ANSWER
    ]
    if not marks or (len(marks) == 1 and text[: marks[0].start()].strip()):
        return []
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    turns = []
    for mark, end in zip(marks, ends, strict=True):
        said = _LONE_TIME.sub("", _TOOL_NOTICE.sub("", text[mark.end() : end]))
        turns.append(Turn(speaker_in(mark), " ".join(said.split())))
    return _joined(turns)


def _timed(text: str) -> list[Turn]:
    """Times, and no speakers."""
    if not _LONE_TIME.match(text.lstrip()) or len(_LONE_TIME.findall(text)) < 2:
        return []
    return _joined([Turn("", " ".join(_LONE_TIME.sub("", text).split()))])


def _after_labels(text: str, interviewers: Sequence[str]) -> list[Turn]:
    """A label opens a line or follows a bar. The plainest roles may follow a sentence."""
    labels: list[Label] = []
    for opening in _MAY_OPEN_A_TURN.finditer(text):
        label = label_at(text, opening.end()) or _named(interviewers, text, opening.end())
        if label and (not labels or labels[-1].end <= opening.start()):
            labels.append(label._replace(start=opening.start()))
    # A role may be said at a speaker's first turn only.
    in_full = {person_of(name): name for name, _, _ in labels if name != person_of(name)}
    labels = [label._replace(name=in_full.get(label.name, label.name)) for label in labels]
    labels = [label for label in labels if role_of(label.name) != Role.REMARK]
    speakers = _speakers_among(_cut_at(labels, text), interviewers)
    labels = [label for label in labels if label.name in speakers]
    if len(speakers) < 2:
        return []
    before = text[: labels[0].start].strip()
    turns = _cut_at(labels, text)
    return [Turn("", before), *turns] if before else turns


def _named(names: Sequence[str], text: str, start: int) -> Label | None:
    """A name that the user gave is a label, however it is written."""
    for name in names:
        end = start + len(name) + 1
        if text[start:end].casefold() == f"{name}:".casefold():
            return Label(text[start : end - 1], start, end)
    return None


def _cut_at(labels: list[Label], text: str) -> list[Turn]:
    ends = [label.start for label in labels[1:]] + [len(text)]
    return [
        Turn(label.name, text[label.end : end].strip().strip("|").strip())
        for label, end in zip(labels, ends, strict=False)
    ]


def _speakers_among(turns: list[Turn], interviewers: Sequence[str]) -> set[str]:
    """A label inside an answer, such as "Result:", is no speaker. One who asks and is answered is,
    as is the one who answers.
    """
    named = {name.casefold() for name in interviewers}
    turns_taken = Counter(turn.speaker for turn in turns)
    roles = {name: role_of(name) for name in turns_taken}
    roles |= {name: Role.ASKER for name in roles if name.casefold() in named}
    has_asker = Role.ASKER in roles.values()
    has_answerer = Role.ANSWERER in roles.values()
    speakers: set[str] = set()
    for place, (turn, reply) in enumerate(pairwise(turns)):
        role = roles[turn.speaker]
        reply_role = roles[reply.speaker]
        comes_again = turns_taken[reply.speaker] > 1
        if Role.PART_OF_AN_ANSWER in (role, reply_role):
            is_exchange = role == Role.ASKER and not has_answerer
        elif reply_role == Role.UNKNOWN:
            is_answered = role == Role.ASKER or (asks(turn.text) and (place == 0 or comes_again))
            # Beside labelled answers, "Topic: Teamwork" after each question is no one's reply.
            is_exchange = is_answered and not (has_answerer and _is_brief(reply.speaker, turns))
        elif reply_role == Role.ASKER:
            is_exchange = role in _SPEAKING_ROLES
        else:
            # Speech recognisers leave question marks out.
            is_answered_often = reply_role == Role.ANSWERER and turns_taken[turn.speaker] > 1
            takes_turns = role == Role.ANYONE or (is_answered_often and not has_asker)
            is_exchange = role == Role.ASKER or asks(turn.text) or takes_turns
        if is_exchange:
            speakers |= {turn.speaker, reply.speaker}
    if not speakers:
        return speakers
    # By itself, a letter may as well number the points of an answer.
    return speakers | {name for name in roles if roles[name] in _SPEAKING_ROLES and len(name) > 1}


def _is_brief(speaker: str, turns: list[Turn]) -> bool:
    return not any(re.search(r"\w[.?!]", text) for name, text in turns if name == speaker)
