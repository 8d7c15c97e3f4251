"""The one list of saved scorers that every page chooses from, and the way into it."""

import json
from collections.abc import Iterable

import streamlit as st

from dashboard.session.api_access import api_access
from dashboard.session.draft import kept_value
from dashboard.widgets.api_picker import ask_for_access
from dashboard.widgets.display import KEPT, choose, errors_shown, plain, select_next
from xai_core import Project
from xai_core.data.interview import SavedScorer
from xai_core.projects import all_scorers
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.kinds import API, FUNCTION, is_remote, kind_of
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import priced_as
from xai_core.text.response import as_response

SAVED = "saved"
_CHOSEN = "saved scorer"
_FIRST_PROJECT = "My project"


def saved_scorers() -> dict[str, SavedScorer]:
    """Those of every project that can run here, the newest first."""
    return {
        _title(scorer.name, project): scorer
        for project, scorer in all_scorers()[::-1]
        if scorer.settings.kind != FUNCTION and not scorer.settings.is_superseded
    }


def _title(name: str, project: str) -> str:
    return f"{name} ({project})"


def for_any_text(scorer: SavedScorer) -> ScorerSettings:
    changes = {"kind": kind_of(scorer.settings), "whole_interview": False}
    return scorer.settings.model_copy(update=changes)


def chosen_scorer() -> SavedScorer | None:
    is_picked = st.session_state.get("kind") == SAVED
    return saved_scorers().get(st.session_state.get(_CHOSEN, "")) if is_picked else None


def pick_saved() -> ScorerSettings:
    known = saved_scorers()
    scorer = known[choose("Judge", list(known), _CHOSEN)]
    settings = scorer.settings
    if is_remote(settings):
        masking = " Personal details are masked." if settings.mask_details else ""
        where = f"{settings.served_as} at {endpoint_of(settings).host}"
        st.caption(plain(f"Version {scorer.version}: {where}.{masking}"))
        st.button(
            "Change this judge",
            icon=":material/edit:",
            type="tertiary",
            on_click=_fill_boxes_from,
            args=(scorer,),
        )
        ask_for_access(settings)
    return for_any_text(scorer)


def offer_to_save(settings: ScorerSettings) -> None:
    name = st.text_input("Judge's name", key="judge name", placeholder=settings.served_as, **KEPT)
    name = name.strip() or settings.served_as
    project = _project_for(name)
    home = project.name if project else _FIRST_PROJECT
    tip = plain(f"In the project “{home}”, without its key. Every page can then choose it.")
    if st.button("Save this judge", help=tip, icon=":material/bookmark_add:"):
        with errors_shown(then_stop=True):
            project = project or Project.open(home, create=True)
            earlier = [each for each in project.scorers.all() if each.name == name]
            saved = project.scorers.add(name, _continuing(settings, earlier))
        select_next("kind", SAVED)
        select_next(_CHOSEN, _title(saved.name, project.name))
        st.rerun()


def _continuing(settings: ScorerSettings, earlier: list[SavedScorer]) -> ScorerSettings:
    """What the boxes do not show stays as it was in the last version."""
    if not earlier:
        return settings
    last = earlier[-1].settings
    kept = last.model_dump(include={"dimension", "whole_interview"})
    if last.spend_cap is not None and settings.price:
        kept["spend_cap"] = last.spend_cap
    if _as_lines(last.examples) == _as_lines(settings.examples):
        kept["examples"] = last.examples
    settings = settings.model_copy(update=kept)
    # A map that was fitted to the old outputs says nothing of new ones.
    calibrated = settings.model_copy(update={"calibration": last.calibration})
    return calibrated if calibrated.scores_like(last) else settings


def _project_for(name: str) -> Project | None:
    """That of the judge which is being changed; or else the one in use, or the newest."""
    projects = {project.id: project for project in Project.all() if not project.credit}
    changed_name, its_project = kept_value("judge changed", lambda: ("", 0))
    in_use = its_project if changed_name == name else st.session_state.get("project", 0)
    return projects.get(in_use) or projects.get(max(projects, default=0))


def point_at(settings: ScorerSettings, fields: str | dict[str, str] | None) -> None:
    """Says which fields hold the scores. For a saved judge, that is its next version."""
    scorer = chosen_scorer()
    pointed = settings.model_dump(include={"model", "prompt", "system"})
    for candidate in [scorer, *saved_scorers().values()] if scorer else []:
        if candidate.settings.model_dump(include=set(pointed)) == pointed:
            changed = candidate.settings.model_copy(update={"score_label": fields})
            Project.with_id(candidate.project_id).scorers.add(candidate.name, changed)
            return
    api_access().point(settings, fields)


def _fill_boxes_from(scorer: SavedScorer) -> None:
    settings = scorer.settings
    low, high = settings.scale or (None, None)
    label = settings.score_label
    api_access().point(settings, label if isinstance(label, dict) else None)
    ledger = api_access().pool.meter.ledger
    if settings.price and not ledger.price(priced_as(settings)):
        ledger.set_price(priced_as(settings), settings.price)
    st.session_state.update(
        {
            "judge name": scorer.name,
            "judge changed": (scorer.name, scorer.project_id),
            "provider": settings.vendor,
            "base_url": endpoint_of(settings).url,
            "api model": settings.served_as,
            "headers": "\n".join(f"{name}: {value}" for name, value in settings.headers.items()),
            "mask details": settings.mask_details,
            "request": json.dumps(settings.request, ensure_ascii=False) if settings.request else "",
            "reading": settings.reading,
            "score label": label if isinstance(label, str) else "",
            "temperature": settings.temperature,
            "max tokens": settings.max_tokens,
            "concurrency": settings.concurrency,
            "timeout": max(1, round(settings.timeout)),
            f"prompt {API}": settings.prompt or "",
            f"system {API}": settings.system or "",
            f"examples {API}": _as_lines(settings.examples),
            f"Lowest {API}": low,
            f"Highest {API}": high,
        }
    )
    select_next("kind", API)


def _as_lines(examples: Iterable[tuple[str | dict[str, str], str | float]]) -> str:
    lines = []
    for text, score in examples:
        shown = score if isinstance(score, str) else f"{score:g}"
        said = " | ".join(" ".join(segment.text.split()) for segment in as_response(text))
        lines.append(f"{shown}: {said}")
    return "\n".join(lines)
