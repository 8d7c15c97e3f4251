"""Matching an intake's candidates to a project's, and giving them their groups, dates and
outcomes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from sqlalchemy import select

from xai_core.base.names import counted, folded
from xai_core.data.facts import FACT_KINDS
from xai_core.data.group_names import notes_on_names, usual_group_names
from xai_core.data.intake import Who
from xai_core.data.joining import loose_id
from xai_core.projects.imports.merging.merge import Merge
from xai_core.store.tables import CandidateRow, EarlierGroupsRow, ResponseRow
from xai_core.text.response import Response


def merge_candidates(merge: Merge) -> dict[Who, int]:
    """Returns the row id of each of the intake's candidates."""
    query = select(CandidateRow).filter_by(project_id=merge.project_id)
    saved = {row.id: row for row in merge.session.scalars(query)}
    by_key = {folded(row.key): row for row in saved.values()}
    by_key |= {row.key: row for row in saved.values()}
    recognised = _recognised(merge)
    spellings = {
        kind: _Spellings(getattr(row, kind) for row in saved.values()) for kind in FACT_KINDS
    }
    merge.notes.extend(spellings["groups"].learn_groups(merge.intake.groups.values()))
    free_keys = _free_keys([*by_key, *merge.intake.groups], start=len(saved) + 1)

    keys: dict[Who, str] = {}
    new_rows = []
    replaced = []
    for who in merge.intake.groups:
        given: dict[str, dict[str, str]] = {
            k: spellings[k].respell(merge.intake.facts(k).get(who, {})) for k in FACT_KINDS
        }
        if isinstance(who, str):
            row = by_key.get(who) or by_key.get(folded(who))
        else:
            row = saved[recognised[who]] if who in recognised else None
        earlier: dict[str, dict[str, str]] = {
            kind: getattr(row, kind) if row else {} for kind in FACT_KINDS
        }
        changes = {kind: len(given[kind].items() - earlier[kind].items()) for kind in FACT_KINDS}
        merge.counts["dates"] += changes["dates"]
        merge.counts["outcomes"] += changes["outcomes"]
        if row is None:
            keys[who] = who if isinstance(who, str) else next(free_keys)
            new_rows.append({"project_id": merge.project_id, "key": keys[who], **given})
            continue
        keys[who] = row.key
        if any(changes.values()):
            replaced.append({"candidate_id": row.id, **earlier})
            merge.counts["regrouped"] += bool(changes["groups"])
            for kind in FACT_KINDS:
                setattr(row, kind, earlier[kind] | given[kind])
    merge.insert(CandidateRow, new_rows)
    merge.insert(EarlierGroupsRow, replaced)
    merge.counts["new_candidates"] = len(new_rows)

    everyone = select(CandidateRow.key, CandidateRow.id).filter_by(project_id=merge.project_id)
    ids = {row.key: row.id for row in merge.session.execute(everyone)}
    return {who: ids[key] for who, key in keys.items()}


def _free_keys(in_use: Iterable[Who], start: int) -> Iterator[str]:
    """Numbers for candidates who have no id, which cannot be taken for anyone else's."""
    taken = {loose_id(key) for key in in_use if isinstance(key, str)}
    for key in map(str, count(start)):
        if loose_id(key) not in taken:
            yield key


def _recognised(merge: Merge) -> dict[Who, int]:
    """Candidates without ids are new, unless most of them are here with the same answers."""
    given: dict[Who, dict[int, Response]] = defaultdict(dict)
    for answer in merge.intake.answers:
        if isinstance(answer.candidate, int):
            given[answer.candidate][merge.items[answer.item].id] = answer.text
    if not given:
        return {}

    item_ids = {item_id for answers in given.values() for item_id in answers}
    query = select(ResponseRow.candidate_id, ResponseRow.item_id, ResponseRow.text)
    query = query.where(ResponseRow.current, ResponseRow.item_id.in_(item_ids))
    saved: dict[int, dict[int, Response]] = defaultdict(dict)
    for candidate_id, item_id, text in merge.session.execute(query.order_by(ResponseRow.id)):
        saved[candidate_id][item_id] = text
    with_answers = defaultdict(list)
    for candidate_id, answers in reversed(saved.items()):
        with_answers[frozenset(answers.items())].append(candidate_id)

    matched = {}
    for who, answers in given.items():
        if candidates := with_answers[frozenset(answers.items())]:
            matched[who] = candidates.pop()
    if 2 * len(matched) <= len(given):
        matched = {}
    if saved and len(matched) < len(given):
        merge.notes.append(
            f"Without ids, {counted(len(given) - len(matched), 'candidate')} cannot be matched "
            "to anyone here, and count as new. To correct answers, give the file an id column."
        )
    return matched


class _Spellings:
    """How the project spells the columns of one kind of fact, and each value in them."""

    def __init__(self, saved: Iterable[Mapping[str, str]]) -> None:
        pairs = {pair for groups in saved for pair in groups.items()}
        self._names = {folded(name): name for name, _ in pairs}
        self._groups = {(name, folded(group)): group for name, group in pairs}

    def learn_groups(self, given: Iterable[Mapping[str, str]]) -> list[str]:
        """Takes other names of the project's groups for those groups, and returns notes on it."""
        incoming: dict[str, list[str]] = defaultdict(list)
        for typed_name, group in dict.fromkeys(pair for each in given for pair in each.items()):
            name = self._names.setdefault(folded(typed_name), typed_name)
            if (name, folded(group)) not in self._groups:
                incoming[name].append(group)
        notes = []
        for name, groups in incoming.items():
            saved = sorted(group for (column, _), group in self._groups.items() if column == name)
            usual = usual_group_names(dict.fromkeys([*saved, *groups]).keys())
            self._groups |= {(name, folded(group)): usual[group] for group in groups}
            notes += notes_on_names(name, {group: usual[group] for group in groups})
        return notes

    def respell(self, given: Mapping[str, str]) -> dict[str, str]:
        groups = {}
        for typed_name, group in given.items():
            name = self._names.setdefault(folded(typed_name), typed_name)
            groups[name] = self._groups.setdefault((name, folded(group)), group)
        return groups
