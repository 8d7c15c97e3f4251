"""The sidebar of the pages that work on a project: which project, scorer, item and raters."""

from collections.abc import Sequence

import streamlit as st

from dashboard.session.example import draw_example_button
from dashboard.widgets.api_picker import ask_for_key
from dashboard.widgets.display import KEPT, choose, errors_shown, plain, select_next
from dashboard.widgets.model_picker import pick_kind, pick_scorer
from xai_core.cohort.evidence import Cohort, Evidence
from xai_core.scorers import is_remote
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import projects, responses, results
from xai_core.store.tables import Project, SavedScorer


def pick_project() -> Project | None:
    known = {project.id: project for project in projects.all_projects()[::-1]}
    if not known:
        return None
    with st.sidebar:
        project = known[
            choose("Project", list(known), "project", format_func=lambda i: known[i].name)
        ]
    if project.credit:
        st.caption(f":material/info: {plain(project.credit)}")
    return project


def project_or_stop() -> Project:
    project = pick_project()
    if project is None or not responses.item_counts(project.id):
        st.info("This page works on a project's responses, and there are none yet.")
        with st.container(horizontal=True, vertical_alignment="center"):
            draw_example_button("empty", primary=True)
            st.page_link("pages/import.py", label="Import your own", icon=":material/upload_file:")
        st.stop()
    return project


def dimensions_of(project: Project) -> list[str]:
    rubrics = projects.current_rubrics(project.id).values()
    return list(dict.fromkeys(d.name for row in rubrics for d in row.rubric.dimensions))


def pick_dimension(project: Project, key: str) -> str | None:
    names = dimensions_of(project)
    several = any(
        len(r.rubric.dimensions) > 1 for r in projects.current_rubrics(project.id).values()
    )
    return st.selectbox("Dimension", names, key=f"dimension {key}") if several else None


@st.dialog("Add a scorer")
def _add_scorer(project: Project) -> None:
    with errors_shown():
        dimension = pick_dimension(project, "scorer")
        settings = pick_scorer(pick_kind())
        if st.button("Add it", type="primary"):
            keep_scorer(project, settings.model_copy(update={"dimension": dimension}))
            st.rerun()


def keep_scorer(project: Project, settings: ScorerSettings) -> SavedScorer:
    saved = projects.save_scorer(project.id, settings)
    select_next(f"scorer {project.id}", saved.name)
    return saved


def _pick_source(project: Project, outside: Sequence[str]) -> SavedScorer | str:
    sources: dict[str, SavedScorer | str] = {s.name: s for s in projects.scorers_of(project.id)}
    sources |= {f"{name} (imported scores)": name for name in outside}
    with st.sidebar if sources else st.container():
        if sources:
            source = sources[choose("Scorer", list(sources), f"scorer {project.id}")]
        else:
            st.info("This project has no scorer yet.")
        if st.button("Add a scorer", icon=":material/add:", type="tertiary"):
            _add_scorer(project)
        elif sources and isinstance(source, SavedScorer) and is_remote(source.settings):
            ask_for_key(endpoint_for(source.settings.base_url), "saved")
    if not sources:
        st.stop()
    return source


def scorer_or_stop(project: Project) -> SavedScorer:
    source = _pick_source(project, ())
    assert isinstance(source, SavedScorer)
    return source


@st.cache_resource(max_entries=3, show_spinner="Reading the project…")
def _cohort(project_id: int, stamp: object) -> Cohort:
    return Cohort(project_id)


def cohort_of(project: Project) -> Cohort:
    return _cohort(project.id, responses.stamp(project.id))


@st.cache_resource(max_entries=8, show_spinner=False)
def _evidence(stamp: object, _evidence: Evidence) -> Evidence:
    """It keeps what it has worked out."""
    return _evidence


def evidence_or_stop(project: Project, *, outside: bool = True) -> Evidence:
    cohort = cohort_of(project)
    source = _pick_source(project, list(cohort.outside) if outside else ())
    items = list(dict.fromkeys(cohort.table["item"]))
    with st.sidebar:
        item = None
        if len(items) > 1:
            key = f"item {project.id}"
            item = choose("Item", [None, *items], key, format_func=lambda i: i or "All items")
        dimension = None if isinstance(source, str) else source.settings.dimension
        raters = cohort.raters_for(dimension)
        if len(cohort.human.columns) > 1:
            key = f"raters {project.id} {dimension} {list(cohort.human)}"
            raters = tuple(st.multiselect("Raters", cohort.human.columns, raters, key=key, **KEPT))
        cut = st.number_input(
            "Cut score",
            value=None,
            format="%g",
            step=0.5,
            placeholder="The median",
            help="Those above it pass.",
            key=f"cut {project.id}",
            **KEPT,
        )
    made = source if isinstance(source, str) else (source.id, results.latest_id(source.id))
    stamp = (project.id, responses.stamp(project.id), made, item, raters, cut)
    return _evidence(stamp, Evidence(cohort, source, item, raters, cut))


def forget_cached_text() -> None:
    """After an import or a deletion, nothing that was worked out before may be shown."""
    _cohort.clear()
    _evidence.clear()
    st.cache_data.clear()
    st.session_state.pop("jobs", None)
