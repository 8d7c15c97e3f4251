"""The Review step: one run of every check, and then the findings, worst first."""

import math

import streamlit as st

from dashboard.project.evidence_picker import evidence_for
from dashboard.project.job_panel import offer_job
from dashboard.review.panels import draw_every_checks_options, draw_panel
from dashboard.review.scores_step import draw_pass_mark
from dashboard.review.steps import USEFUL_BUDGET
from dashboard.session.example import reviewed_rubric_key
from dashboard.widgets.display import KEPT, errors_shown, plain, switch
from xai_core.base import limits
from xai_core.base.names import counted
from xai_core.data.evidence import Evidence
from xai_core.data.findings import STATES, Finding, State, in_state
from xai_core.data.results import USUAL_BUDGET
from xai_core.projects import Evaluation, ProjectScorer, ScoreSource, review_plan
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.settings import DEFAULT_MODEL
from xai_core.views.report.first_page import (
    awaiting_calls,
    conclusion_from,
    like_findings,
    main_findings,
)

_TITLES: dict[State, str] = {
    "flag": "Flags",
    "undecided": "Undecided",
    "not tested": "Not tested",
    "clear": "Clear",
}
_ICONS: dict[State, str] = {
    "flag": ":material/flag:",
    "undecided": ":material/help:",
    "not tested": ":material/remove:",
    "clear": ":material/check:",
}
_OPEN = "open finding"
# Of one check, in a state other than a flag, before the rest are asked for.
_SHOWN_AT_FIRST = 4
# The built-in model took 1.7 processor seconds a call, in a review of answers of 140 words.
_SECONDS_A_WORD = 1.7 / 140


def draw_findings_step(evidence: Evidence, *, is_reviewed: bool, busy: bool) -> None:
    shown = _pick_rubric(evidence)
    if shown is not evidence:
        _draw_findings(shown, is_complete=Evaluation(shown).has_had_calls)
        return
    can_run = bool(evidence.scorer) and not busy
    if can_run and not is_reviewed:
        draw_pass_mark(evidence, "before the review")
        _draw_run(evidence)
    _draw_findings(evidence, is_complete=is_reviewed or not evidence.scorer)
    if can_run and is_reviewed:
        st.divider()
        _draw_run(evidence)


def _pick_rubric(evidence: Evidence) -> Evidence:
    """Where the rubric was revised, the findings from before that can still be read."""
    interview = evidence.interview
    scorer = evidence.scorer
    earlier = ScoreSource.under_earlier_rubrics(scorer, interview) if scorer else []
    if not earlier:
        return evidence
    by_version = {source.rubric_version or 0: source for source in earlier}
    titles = {0: "With today's rubric"}
    for version in by_version:
        titles[version] = f"With the earlier rubric (version {version})"
    version = switch(
        "Rubric",
        list(titles),
        reviewed_rubric_key(interview.project_id),
        format_func=titles.get,
        label_visibility="collapsed",
    )
    return evidence_for(interview, by_version[version]) if version else evidence


def _draw_findings(evidence: Evidence, *, is_complete: bool) -> None:
    if evidence.rows.score.isna().all() and not evidence.tally.failed:
        return
    with st.spinner("Working out the findings…"):
        findings = Evaluation(evidence).findings()
    if is_complete:
        heading = conclusion_from(findings)
    elif Evaluation(evidence).has_had_calls:
        heading = f"The review is not finished. {conclusion_from(findings)}"
    else:
        heading = "Before the review: what the scores alone show"
    st.subheader(heading, anchor=False)
    _draw_list(evidence, findings)


def _draw_run(evidence: Evidence) -> None:
    scorer = evidence.require_scorer()
    label = "Go on with the review" if Evaluation(evidence).has_had_calls else "Run the review"
    spent = sum(ProjectScorer(scorer).calls_spent().values())
    so_far = f" It has had {counted(spent, 'call')} so far." if spent else ""
    offer = st.container()
    with st.expander("The budget, and other choices"):
        more = st.number_input(
            "The most model calls that it may make",
            1,
            limits.REVIEW_CALLS - spent,
            # A review that was stopped is offered the rest of its budget.
            USUAL_BUDGET - spent if 0 < spent < 0.9 * USUAL_BUDGET else USUAL_BUDGET,
            500,
            key=f"budget {scorer.id} {spent}",
            width=280,
            help="Fewer calls take less time, and decide less.",
            **KEPT,
        )
        draw_every_checks_options(evidence)
    with offer:
        st.markdown(
            "The review changes answers in ways that should not matter, and has the judge score "
            f"them again. Each scoring is one “call”. {_what_it_takes(evidence, more)}{so_far}"
        )
        if spent + more < USEFUL_BUDGET:
            st.warning(f"With fewer than {USEFUL_BUDGET} calls, most things will stay untested.")
        offer_job(scorer, review_plan(spent + more), label, busy=False)


def _what_it_takes(evidence: Evidence, calls: int) -> str:
    settings = evidence.require_scorer().settings
    if is_remote(settings):
        return "You see the cost and the time before it starts."
    time = "The time that is left shows soon after it starts."
    if settings.model == DEFAULT_MODEL:
        words = evidence.rows.words.sum() / max(1, len(evidence.rows))
        minutes = math.ceil(calls * words * _SECONDS_A_WORD / 60)
        time = f"**Allow about {minutes:,} min for {counted(calls, 'call')}.**"
    return f"{time} It costs nothing, and you can pause it and keep what it has found."


def _draw_list(evidence: Evidence, every_finding: list[Finding]) -> None:
    findings = main_findings(every_finding)
    counts = {state: len(in_state(findings, state)) for state in STATES}
    state = switch(
        "Findings",
        [state for state in STATES if counts[state]],
        f"findings {evidence.name} {bool(counts['flag'])}",
        format_func=lambda state: f"{_ICONS[state]} {_TITLES[state]}: {counts[state]:,}",
        label_visibility="collapsed",
    )
    titles = Evaluation(evidence).check_titles
    with st.container(gap="xsmall", key=f"findings-{state.replace(' ', '-')}"):
        for group in like_findings(findings, state, titles):
            st.markdown(f"**{plain(group.title)}**")
            hidden = 0 if state == "flag" else len(group.findings) - _SHOWN_AT_FIRST
            listing = st.container(gap="xsmall")
            show_all = hidden <= 1 or st.toggle(
                f"Show {hidden:,} more", key=f"{state} {group.title}"
            )
            with listing:
                for finding in group.findings[: None if show_all else _SHOWN_AT_FIRST]:
                    draw_finding_row(evidence, finding)
            if state == "undecided":
                check = group.findings[0].check
                _offer_topics(evidence, [f for f in every_finding if f.check == check])


def _offer_topics(evidence: Evidence, of_one_check: list[Finding]) -> None:
    topics = awaiting_calls(of_one_check)
    if topics and st.toggle("Show each topic that needs more tests"):
        for finding in topics:
            draw_finding_row(evidence, finding)


def draw_finding_row(evidence: Evidence, finding: Finding) -> None:
    """One is open at a time, so that only its charts are worked out."""
    key = f"finding {finding.identity}"

    def close_the_other() -> None:
        if (other := st.session_state.get(_OPEN)) and other != key:
            st.session_state[other] = False
        st.session_state[_OPEN] = key

    icon = _ICONS[finding.state]
    opened = st.expander(plain(finding.text), key=key, icon=icon, on_change=close_the_other)
    if opened.open:
        with opened, errors_shown():
            if finding.advice:
                st.markdown(f"**What to do:** {plain(finding.advice)}")
            draw_panel(evidence, finding)
