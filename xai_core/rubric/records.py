"""Rubrics kept as JSON or YAML."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import yaml

from xai_core.base.errors import XaiError
from xai_core.base.names import plain_name
from xai_core.rubric.draft import Draft, Scale
from xai_core.rubric.headings import LevelLine, read_level, read_scale

_KEYS = {
    "name": "name title dimension competency criterion trait skill id",
    "prose": "description definition criteria criterion instructions guidance summary",
    "indicators": "indicators keyelements keypoints lookfor behaviours behaviors evidence criteria",
    "score": "score points level value rating band range scorerange",
    "label": "label name title rating level",
    "text": "description descriptor text definition anchor criteria expectedoutcome "
    "longdescription",
    "low": "min minimum low lowest minscore scalemin from",
    "high": "max maximum high highest maxscore maxpoints scalemax to",
    "scale": "scale range scorerange",
    "question": "question interviewquestion prompt",
}
_LEVEL_KEY = re.compile(
    r"(?:[a-z]+[ _-]?)?(-?\d+(?:\.\d+)?(?: ?(?:-|–|to) ?\d+)?)(?:[ _]?[a-z]+)?", re.I
)
_NUMBERED_THING = re.compile(
    r"(?:q|question|step|item|dimension|criterion|competency|example)[ _-]?\d", re.I
)
# A list whose entries have keys of their own, as nobody types outside YAML.
_LISTED_MAPPING = re.compile(r"(?m)^[a-z_]+: *\n[ \t]*- [a-z_]+: .*\n[ \t]+[a-z_]+:")
_WRAPPERS = "rubric rubrics dimensions criteria competencies levels scale scores scoring anchors"
Tree = dict[str, Any]


class Records:
    def __init__(self, tree: object) -> None:
        self.question, self.unused = "", list[str]()
        self.drafts = list(self._drafts(tree, "", Draft()))

    def _drafts(self, node: object, name: str, shared: Draft) -> Iterator[Draft]:
        if isinstance(node, list):
            if levels := _levels_in(node):
                yield Draft(name, shared.scale, levels)
            else:
                for child in node:
                    yield from self._drafts(child, "", shared)
        elif isinstance(node, dict):
            yield from self._of_mapping({str(k): v for k, v in node.items()}, name, shared)
        elif node not in (None, ""):
            self.unused.append(f"{name}: {node}" if name else str(node))

    def _of_mapping(self, node: Tree, name: str, shared: Draft) -> Iterator[Draft]:
        self.question = _take(node, "question") or self.question
        own = Draft(name, _scale_in(node) or shared.scale, _take_levels(node))
        if (title := _take(node, "name", longest=8)) is not None:
            own.name = title
        own.prose = list(iter(lambda: _take(node, "prose"), None))
        listing = next((k for k in _keys(node, "indicators") if _are_texts(node[k])), None)
        is_naming = listing and plain_name(listing) in ("behaviours", "behaviors") and not own.name
        own.indicators = node.pop(listing) if listing and not is_naming else []
        for_children, children = replace(own, levels=own.levels or shared.levels), list[Draft]()
        for key, child in node.items():
            is_wrapper = plain_name(key) in [*_WRAPPERS.split(), "behaviours", "behaviors"]
            if is_wrapper and _are_texts(child) and for_children.levels:
                children += [Draft(text, own.scale, for_children.levels) for text in child]
            else:
                children += self._drafts(child, "" if is_wrapper else key, for_children)
        if len(children) == 1 and not (children[0].name or own.levels):
            only = children[0]
            yield replace(
                only,
                name=own.name,
                prose=own.prose + only.prose,
                indicators=own.indicators + only.indicators,
            )
        elif children:
            self.unused += [*own.prose, *own.indicators]
            yield from children
        elif not own.is_empty or (title and shared.levels):
            yield for_children


def records_in(text: str) -> Records | None:
    """None for text that is neither. Plain lines such as "1: Poor" are YAML only by chance."""
    bare = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", text).strip()
    bare = re.sub(r"\A(?:(?://|#).*\n)+(?=[{[])", "", bare)
    try:
        if re.match(r'\{\s*"|\[\s*[{"]', bare):
            return Records(json.loads(bare))
        # With aliases, a short text can stand for a huge tree.
        aliases = sum(
            isinstance(event, yaml.AliasEvent) for event in yaml.parse(bare, yaml.BaseLoader)
        )
        tree = yaml.load(bare, yaml.BaseLoader) if aliases < 20 else None
        if not (
            isinstance(tree, dict | list) and re.search(r"(?m)^(?:- )?[a-z]\w*:|^ +\S.*:", bare)
        ):
            return None
        found = Records(tree)
    except json.JSONDecodeError as error:
        raise XaiError(f"The rubric is not valid JSON: {error}. Mend it there.") from None
    except yaml.YAMLError as error:
        if not _LISTED_MAPPING.search(bare):
            return None
        cause = " ".join(re.findall(r"(?m)^\S.*|line \d+", str(error)))
        raise XaiError(f"The rubric is not valid YAML: {cause}. Mend it there.") from None
    except RecursionError:
        raise XaiError("The rubric is nested too deeply to be read.") from None
    is_keyed = re.search(r"(?m)^[- ]*(?:name|description|indicators):", bare)
    return found if found.drafts and (is_keyed or all(d.levels for d in found.drafts)) else None


def _keys(node: Tree, role: str) -> list[str]:
    return [key for wanted in _KEYS[role].split() for key in node if plain_name(key) == wanted]


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)


def _take(node: Tree, role: str, longest: int | None = None) -> str | None:
    for key in _keys(node, role):
        if _is_plain(node[key]) and len(str(node[key]).split()) <= (longest or 10**6):
            return str(node.pop(key)).strip()
    return None


def _scale_in(node: Tree) -> Scale | None:
    for key in _keys(node, "scale"):
        given = node[key]
        if isinstance(given, dict):
            if scale := _scale_in(given):
                return scale
        elif len(_as_range(given).split()) <= 4 and (
            scale := read_scale(f"scale {_as_range(given)}")
        ):
            del node[key]
            return scale
    if _keys(node, "high"):
        return read_scale(
            f"scale {_take(node, 'low') or 0} to {_take(node, 'high')}".replace(".0", "")
        )
    return None


def _as_range(value: object) -> str:
    return f"{value[0]}-{value[-1]}" if isinstance(value, list) and value else str(value)


def _take_levels(node: Tree) -> list[LevelLine]:
    """From keys such as "score3_description", or from the one child that holds only levels."""
    if len(keyed := _keyed_levels(node)) > 1:
        for key in keyed:
            del node[key]
        return list(keyed.values())
    for key, child in node.items():
        is_holder = re.search(
            "level|scale|rubric|scor|anchor|rating|band|descript|criteria", key, re.I
        )
        if is_holder and (levels := _levels_in(child)):
            del node[key]
            return levels
    return []


def _keyed_levels(node: Tree) -> dict[str, LevelLine]:
    found = {}
    for key, value in node.items():
        numbered = None if _NUMBERED_THING.match(key) else _LEVEL_KEY.fullmatch(key)
        level = read_level(numbered[1] if numbered else key.replace("_", " "))
        if level and (described := _described(level, value)):
            found[key] = described
    return found


def _described(level: LevelLine, value: object) -> LevelLine | None:
    if isinstance(value, dict):
        node = {str(key): child for key, child in value.items()}
        score, text = _take(node, "score") if not level.ends else None, _take(node, "text") or ""
        label = _take(node, "label") or level.label or level.text
        if any(isinstance(child, dict) or _levels_in(child) for child in node.values()):
            return None
        more = [line for child in node.values() if _are_texts(child) for line in child]
        ends = level.ends or (numbered.ends if (numbered := read_level(score or "")) else ())
        return (
            LevelLine(ends, label, "\n".join(filter(None, [text, *more])))
            if text or label or more
            else None
        )
    if isinstance(value, list) and _are_texts(value):
        value = "\n".join(value)
    if not isinstance(value, str) or re.fullmatch(r"[-\d. ]*", value):
        return None
    return LevelLine(level.ends, level.label or level.text, value.strip())


def _levels_in(node: object) -> list[LevelLine]:
    if isinstance(node, dict):
        keyed = _keyed_levels({str(key): value for key, value in node.items()})
        return list(keyed.values()) if len(keyed) == len(node) > 1 else []
    levels = [_listed_level(child) for child in node] if isinstance(node, list) else []
    found = [level for level in levels if level]
    are_distinct = len({level.ends or level.label for level in found}) == len(levels)
    return found if len(found) > 1 and are_distinct else []


def _listed_level(child: object) -> LevelLine | None:
    if not isinstance(child, dict):
        return (
            read_level(child) if isinstance(child, str) and re.search("[^\\W\\d]", child) else None
        )
    node = {str(key): value for key, value in child.items()}
    if len(node) == 1:
        return next(iter(_keyed_levels(node).values()), None)
    if (scale := _scale_in(node)) is not None:
        return _described(LevelLine(scale, "", ""), node) if not _keys(node, "name") else None
    for key in [*_keys(node, "score"), *_keys(node, "label")]:
        if (level := read_level(_as_range(node[key]))) and len(level.text.split()) < 4:
            return _described(level, {k: v for k, v in node.items() if k != key})
    return None
