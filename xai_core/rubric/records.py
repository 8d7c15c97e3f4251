"""Rubrics kept as JSON or YAML, as the entries and ladders that a text would have."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from xai_core.base.errors import XaiError
from xai_core.base.names import plain_name
from xai_core.rubric.blocks import Line, TableBlock, blocks_of
from xai_core.rubric.ladders import are_levels, with_own_labels
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import LevelLine, Scale, read_level, read_scale
from xai_core.rubric.parts import Entry, Ladder, Part, Rank, entry_of
from xai_core.rubric.table import read_table
from xai_core.rubric.titles import Title, is_short, kind_of

_KEYS = {
    "name": "name title label displayname dimension competency criterion trait skill category "
    "metric aspect criteria id key",
    "prose": "description desc definition criteria criterion instructions guidance summary prompt "
    "rubric text requirement longdescription question",
    "score": "score points level value rating band range scorerange grade",
    "label": "label name title rating level",
    "low": "min minimum low lowest minscore scalemin from",
    "high": "max maximum high highest maxscore maxpoints scalemax to points marks worth",
    "scale": "scale range scorerange scoringscale ratingscale",
    "question": "question interviewquestion",
}
_NUMBER_IN_KEY = re.compile(r"(?i)(?:score|level|rating)[ _-]?(\d+)(?:[ _]?[a-z]+)?")
_MOST_POINTS = re.compile("max(?:imum)?(?:points|marks|score|value)$")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
# A list whose entries have keys of their own, as nobody types outside YAML.
_LISTED_MAPPING = re.compile(r"(?m)^[a-z_]+: *\n[ \t]*- [a-z_]+: .*\n[ \t]+[a-z_]+:")
# With aliases, a short text can stand for a huge tree.
_MOST_ALIASES = 20
Tree = dict[str, Any]


def records_in(text: str) -> list[Part]:
    """Empty for text that is neither. Plain lines such as "1: Poor" are YAML only by chance."""
    bare = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", text).strip()
    bare = re.sub(r"\A(?:(?://|#).*\n)+(?=[{[])", "", bare)
    try:
        if re.match(r'\{\s*"|\[\s*[{"]', bare):
            tree = json.loads(bare, parse_int=str, parse_float=str)
        elif _looks_like_yaml(bare):
            tree = yaml.load(bare, yaml.BaseLoader)
        else:
            return []
        return list(_parts_of(tree, "", 1)) if isinstance(tree, dict | list) else []
    except json.JSONDecodeError as error:
        raise XaiError(f"The rubric is not valid JSON: {error}. Mend it there.") from None
    except yaml.YAMLError as error:
        if not _LISTED_MAPPING.search(bare):
            return []
        cause = " ".join(re.findall(r"(?m)^\S.*|line \d+", str(error)))
        raise XaiError(f"The rubric is not valid YAML: {cause}. Mend it there.") from None
    except RecursionError:
        raise XaiError("The rubric is nested too deeply to be read.") from None


def _looks_like_yaml(text: str) -> bool:
    if not re.search(r"(?m)^(?:- )?[a-z]\w*:|^\S.*:\n +[^\s-].*:", text):
        return False
    events = yaml.parse(text, yaml.BaseLoader)
    return sum(isinstance(event, yaml.AliasEvent) for event in events) < _MOST_ALIASES


def _parts_of(node: object, key: str, depth: int) -> Iterator[Part]:
    if levels := _levels_in(node):
        yield from _heading(key, depth)
        yield Ladder(with_own_labels(levels))
    elif isinstance(node, dict):
        yield from _parts_of_mapping(dict(node), key, depth)
    elif isinstance(node, list) and not _is_range(node):
        yield from _heading(key, depth)
        for child in node:
            if isinstance(child, str):
                yield entry_of(Line(" ".join(child.split()) or "…", bulleted=True))
            else:
                yield from _parts_of(child, "", depth + 1)
    elif isinstance(node, str) and "\n" in node.strip():
        yield from _heading(key, depth)
        yield from _parts_of_text(node)
    elif node not in (None, ""):
        yield Entry(Line(f"{key}: {node}"), Rank.NAMED_LINE, Title(key, "aside", str(node)))


def _parts_of_mapping(node: Tree, key: str, depth: int) -> Iterator[Part]:
    scale = _take_scale(node)
    name = _take(node, "name", short=True)
    if not (name or key) and depth > 1 and any(map(_levels_in, node.values())):
        # As in Canvas, where a criterion's "description" is its name.
        name = _take(node, "prose", short=True)
    if depth == 1 and (question := _take(node, "question")):
        yield entry_of(Line(f"Question: {question}"))
    prose = list(iter(lambda: _take(node, "prose"), None))
    is_declared = depth > 1 and bool(scale or "weight" in node or (name and not key))
    if name or (key and is_declared):
        title = Title(name or key, kind_of(key) if not name else "name", "", scale)
        is_declared = is_declared and title.kind in ("name", "aside")
        yield Entry(
            Line(title.name), min(depth, Rank.BOLD), title._replace(is_declared=is_declared)
        )
    else:
        yield from _heading(key, depth)
    if scale and not is_declared:
        yield Entry(Line(f"Scale: {scale[0]:g} to {scale[1]:g}"), Rank.PROSE)
    for text in prose:
        yield from _parts_of_text(text)
    keyed = {name: level for name in node if (level := _keyed_level(name, node[name]))}
    if _make_a_scale(list(keyed.values())):
        keyed = _with_levels_alike(keyed, node)
        yield Ladder(with_own_labels(list(keyed.values())))
        node = {name: child for name, child in node.items() if name not in keyed}
    for child_key, child in node.items():
        is_defined_name = kind_of(key) in ("names", "criteria") and isinstance(child, str)
        if is_defined_name and not name and word_count(child) > 2 and "\n" not in child.strip():
            title = Title(child_key, "name", child.strip())
            yield Entry(Line(f"{child_key}: {child}"), Rank.NAMED_LINE, title)
        else:
            yield from _parts_of(child, child_key, depth + 1)


def _with_levels_alike(keyed: dict[str, LevelLine], node: Tree) -> dict[str, LevelLine]:
    """A record with the same fields as the levels is one too, though its label is not known."""
    fields = [set(node[key]) for key in keyed if isinstance(node[key], dict)]
    levels = {}
    for key, value in node.items():
        is_alike = isinstance(value, dict) and set(value) in fields
        if level := keyed.get(key) or (is_alike and _described(LevelLine((), key), value)):
            levels[key] = level
    return levels


def _heading(key: str, depth: int) -> Iterator[Entry]:
    if key:
        yield Entry(Line(key), min(depth, Rank.BOLD), Title(key, kind_of(key)))


def _parts_of_text(text: str) -> Iterator[Part]:
    """Headings within a value rank below the keys around it."""
    for block in blocks_of(text.strip()):
        if isinstance(block, TableBlock):
            yield from read_table(block.rows)
        elif "\n" not in text.strip():
            yield Entry(block, Rank.PROSE)
        else:
            yield entry_of(block._replace(heading_rank=Rank.BOLD if block.heading_rank else 0))


def _keys(node: Tree, role: str) -> list[str]:
    keys = [key for wanted in _KEYS[role].split() for key in node if plain_name(key) == wanted]
    if role == "high":
        keys += [key for key in node if _MOST_POINTS.search(plain_name(key))]
    return keys


def _take(node: Tree, role: str, *, short: bool = False) -> str | None:
    for key in _keys(node, role):
        if isinstance(node[key], str) and (not short or is_short(node[key].strip())):
            return str(node.pop(key)).strip()
    return None


def _is_range(values: list[object]) -> bool:
    return len(values) == 2 and all(re.fullmatch(r"[\d.]+", str(value)) for value in values)


def _as_range(value: object) -> str:
    return f"{value[0]}-{value[-1]}" if isinstance(value, list) and value else str(value)


def _take_scale(node: Tree) -> Scale | None:
    for key in _keys(node, "scale"):
        given = node[key]
        if isinstance(given, dict):
            node[key] = dict(given)
            if scale := _take_scale(node[key]):
                return scale
        elif is_short(_as_range(given)) and (scale := read_scale(f"scale {_as_range(given)}")):
            del node[key]
            return scale
    if high := _take(node, "high"):
        return read_scale(f"scale {_take(node, 'low') or 0} to {high}")
    return None


def _make_a_scale(levels: list[LevelLine]) -> bool:
    """A mapping's keys may be in any order."""
    return are_levels(sorted(levels, key=lambda level: level.ends))


def _levels_in(node: object) -> list[LevelLine]:
    """Of a list that holds a record for each level."""
    if not isinstance(node, list) or not all(isinstance(child, dict) for child in node):
        return []
    levels = [level for child in node if (level := _listed_level(child))]
    return levels if len(levels) == len(node) and _make_a_scale(levels) else []


def _listed_level(record: Tree) -> LevelLine | None:
    if len(record) == 1:
        return _keyed_level(*next(iter(record.items())))
    return _described(LevelLine(()), record)


def _keyed_level(key: str, value: object) -> LevelLine | None:
    numbered = _NUMBER_IN_KEY.fullmatch(key)
    if key in _NUMBER_WORDS:
        key = str(_NUMBER_WORDS.index(key))
    level = read_level(numbered[1] if numbered else key.replace("_", " "))
    if level is None or (level.could_be_list_item and not key[0].isdigit()):
        return None
    return _described(LevelLine(level.ends, level.label or level.text), value)


def _described(level: LevelLine, value: object) -> LevelLine | None:
    """None where the value is more than words about one level."""
    record = dict(value) if isinstance(value, dict) else {"": value}
    ends = level.ends
    for key in _keys(record, "score"):
        scored = read_level(_as_range(record[key]))
        if scored and scored.ends and not scored.text:
            ends = scored.ends
            del record[key]
            break
    else:
        bounds = [_take(record, "low"), _take(record, "high")]
        banded = read_level(_as_range(bounds)) if all(bounds) else None
        ends = ends or (banded.ends if banded else ())
    label = _take(record, "label", short=True) or level.label
    texts = []
    for key, child in record.items():
        lines = child if isinstance(child, list) else [child]
        if any(isinstance(line, dict | list) for line in lines):
            return None
        if not plain_name(key).endswith("id"):
            texts += [
                line.strip()
                for line in lines
                if re.search(r"[^\W\d]", str(line or ""))
                if isinstance(line, str)
            ]
    if not texts and (label == level.label or not ends):
        return None
    return LevelLine(ends, label, "\n".join(texts))
