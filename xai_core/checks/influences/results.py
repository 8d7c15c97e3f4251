"""Everything that is said about each change, worked out once for findings, report and panel."""

from typing import NamedTuple

from xai_core.checks.influences.changes import saying_like
from xai_core.checks.influences.consequences import Reach, reach_of
from xai_core.checks.influences.examples import ScoredPair, example_of, telling_wordings
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.study import study_of
from xai_core.checks.influences.verdicts import Verdict, sentence_for, verdict_of
from xai_core.data.evidence import Evidence, remembered

_UNQUOTED = "Saying something that several candidates say"


class Result(NamedTuple):
    """One change, and what came of trying it."""

    influence: Influence
    verdict: Verdict
    text: str
    # Empty where `text` quotes nobody.
    anonymous_text: str
    reach: Reach | None
    example: ScoredPair | None

    @property
    def subject(self) -> str:
        return self.influence.change.name


@remembered
def results_of(evidence: Evidence) -> list[Result]:
    study = study_of(evidence)
    # Where a topic's words move the score, their finding stands for the topic's.
    spoken_for = {each.change.narrowed_from for each in study.influences if each.moves_score}
    results = []
    for influence in study.influences:
        change = influence.change
        verdict = verdict_of(influence)
        if change.key in spoken_for and verdict != "flag":
            continue
        if verdict == "not tested":
            results.append(Result(influence, verdict, "", "", None, None))
            continue
        reach = reach_of(influence, study, evidence) if verdict == "flag" else None
        doing = change.doing
        anonymous_text = ""
        if change.quotes_candidates:
            anonymous_text = sentence_for(verdict, influence, _UNQUOTED, reach)
            if influence.moves_score:
                doing = saying_like(telling_wordings(influence) or change.wordings)
        if verdict == "one wording" and influence.strongest_wording:
            doing = f"Saying “{influence.strongest_wording[0].rstrip('.')}”"
        if verdict == "some wordings":
            doing = saying_like(influence.unevenness.standouts)
        text = sentence_for(verdict, influence, doing, reach)
        example = example_of(influence, study) if influence.moves_score else None
        results.append(Result(influence, verdict, text, anonymous_text, reach, example))
    return results


def result_on(evidence: Evidence, subject: str) -> Result | None:
    """None for a finding that is about no one change that has been tried."""
    tried = (result for result in results_of(evidence) if result.verdict != "not tested")
    return next((result for result in tried if result.subject == subject), None)
