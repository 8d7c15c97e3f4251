"""The page that a report opens with, for a reader who has no statistics."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from xai_core.base.names import counted, folded, listed, model_title
from xai_core.data.evidence import SET_ASIDE, Evidence
from xai_core.data.findings import Finding, State, in_state
from xai_core.scorers.settings import DEFAULT_MODEL
from xai_core.views.candidate.second_look import overruled
from xai_core.views.rendering import render

STATE_NAMES: dict[State, str] = {
    "flag": "⚑ Flag",
    "undecided": "Undecided",
    "not tested": "Not tested",
    "clear": "Clear",
}
_SUMS_UP_UNDECIDED = "all that is undecided"


class LikeFindings(NamedTuple):
    """One check's findings in one state, worst first."""

    title: str
    # That of its part of the report.
    number: int
    findings: list[Finding]

    @property
    def advice(self) -> str:
        return " ".join(dict.fromkeys(finding.advice for finding in self.findings)).strip()


def awaiting_calls(findings: Sequence[Finding]) -> list[Finding]:
    """The many that only need more calls, for which their check has one finding that sums up."""
    undecided = in_state(findings, "undecided")
    return [
        finding
        for summary in undecided
        if summary.subject == _SUMS_UP_UNDECIDED
        for finding in undecided
        if (finding.check, finding.advice) == (summary.check, summary.advice)
        # One that ranks higher has something to say for itself.
        and finding.severity <= summary.severity
        and finding is not summary
    ]


def main_findings(findings: Sequence[Finding]) -> list[Finding]:
    """Those that a reader is shown, and that are counted."""
    summed_up = {finding.identity for finding in awaiting_calls(findings)}
    return [finding for finding in findings if finding.identity not in summed_up]


def conclusion_from(findings: Sequence[Finding]) -> str:
    """Whether the judge can be trusted, in one sentence."""
    if flags := len(in_state(findings, "flag")):
        need = "needs" if flags == 1 else "need"
        return f"Do not rely on this judge yet: {counted(flags, 'finding')} {need} your attention."
    if in_state(findings, "undecided") or not in_state(findings, "clear"):
        return "Too early to trust this judge: nothing is flagged, but that is not an all-clear."
    return "The judge passed the checks that could be run."


def verdict_on(findings: Sequence[Finding]) -> str:
    """It is never an all-clear for what is undecided or was not tested."""
    start = conclusion_from(findings)
    undecided = len(in_state(main_findings(findings), "undecided"))
    untested = len(in_state(findings, "not tested"))
    rest = []
    if undecided:
        rest.append(f"{counted(undecided, 'thing')} could not be decided")
    if untested:
        were = "was" if untested == 1 else "were"
        rest.append(f"{counted(untested, 'thing')} {were} not tested")
    return f"{start} {', and '.join(rest)}." if rest else start


def findings_as_text(findings: Sequence[Finding]) -> str:
    """For a terminal: the verdict, and then every finding on a line of its own."""
    lines = [f"{STATE_NAMES[finding.state]}: {finding.text}" for finding in findings]
    return "\n".join([verdict_on(findings), "", *lines])


def like_findings(
    findings: Sequence[Finding], state: State, titles: Mapping[str, str]
) -> list[LikeFindings]:
    """`titles` has each check's, by its id, in the report's order."""
    chosen = in_state(findings, state)
    groups = (
        LikeFindings(title, number, [finding for finding in chosen if finding.check == check_id])
        for number, (check_id, title) in enumerate(titles.items(), 1)
    )
    return [group for group in groups if group.findings]


def first_page_html(
    evidence: Evidence, findings: Sequence[Finding], titles: Mapping[str, str]
) -> Markup:
    """No flag is left out or cut, however many there are."""
    return render(
        "first_page.html",
        verdict=verdict_on(findings),
        evaluated=f"{_evaluated(evidence)} {_on_whom(evidence)}",
        flags=like_findings(findings, "flag", titles),
        undecided=like_findings(main_findings(findings), "undecided", titles),
        untested=like_findings(findings, "not tested", titles),
        clear=like_findings(findings, "clear", titles),
    )


def _evaluated(evidence: Evidence) -> str:
    what = f"The scores in “{evidence.name}”, which were made elsewhere"
    if scorer := evidence.scorer:
        model = scorer.settings.model
        title = "built-in model" if model == DEFAULT_MODEL else model_title(model)
        what = f"Version {scorer.version} of the judge “{scorer.name}”"
        if folded(title) != folded(scorer.name):
            what += f" ({title})"
    questions = counted(len({dimension.item for dimension in evidence.dimensions}), "question")
    return f"{what}, on {questions}, for {listed(d.name for d in evidence.dimensions)}."


def _on_whom(evidence: Evidence) -> str:
    rows = evidence.rows
    answers = len(rows.drop_duplicates(["candidate", "item"]))
    said = [f"{counted(rows.candidate.nunique(), 'candidate')} gave {counted(answers, 'answer')}."]
    ratings = evidence.ratings
    is_by_model = ratings.source.astype(str).str.endswith("(model-labelled)")
    is_experts = (ratings.kind == "expert") & ~is_by_model
    if raters := ratings[~is_experts].source.nunique():
        said.append(f"{counted(raters, 'rater')} scored them too.")
    if experts := ratings[is_experts].source.nunique():
        scores = counted(int(is_experts.sum()), "score")
        said.append(f"{counted(experts, 'expert')} gave {scores} while marking.")
    if aside := evidence.samples.get(SET_ASIDE):
        people = counted(aside.rows.candidate.nunique(), "candidate")
        said.append(f"Set aside from revising: {people}.")
    if groups := list(evidence.interview.groups):
        said.append(f"Groups are known by {listed(groups)}.")
    if by_people := overruled(evidence):
        said.append(by_people)
    return " ".join(said)
