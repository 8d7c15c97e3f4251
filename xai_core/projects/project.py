"""A project, as the library, the commands and the pages all see it."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, one_named
from xai_core.checks.agreement.cells import agreement_table
from xai_core.checks.pins.outcomes import pin_outcomes
from xai_core.checks.registry import all_findings
from xai_core.checks.setup import score_warnings
from xai_core.data.appeal import appeal_table
from xai_core.data.cohort import Interview
from xai_core.data.comparison import comparison_table, comparisons
from xai_core.data.evidence import Evidence
from xai_core.data.final_scores import final_scores_table
from xai_core.data.findings import findings_table
from xai_core.data.intake import Imported, SimilarIds
from xai_core.data.results import USUAL_BUDGET
from xai_core.data.second_look import USUAL_AGREEMENT, SecondLook
from xai_core.data.totals import final_decisions
from xai_core.files.export import write_file
from xai_core.files.incoming import ImportChoices
from xai_core.files.sources import Sources
from xai_core.projects.evaluating.candidate_file import CandidateFile
from xai_core.projects.evaluating.evaluation import Evaluation
from xai_core.projects.evaluating.pass_marks import pass_mark_for
from xai_core.projects.evaluating.sources import ScoreSource
from xai_core.projects.final_scores import Ruling
from xai_core.projects.running.plans import review_plan, scoring_plan
from xai_core.projects.running.project_scorer import ProjectScorer
from xai_core.projects.stored_project import StoredProject
from xai_core.rubric import Rubric
from xai_core.scorers import settings_from, with_kind
from xai_core.scorers.kept_function import JudgeFunction
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool
from xai_core.views.candidate.second_look import promise
from xai_core.views.report.changes import unpaired_note

_NO_RUBRIC = "Its item has no rubric."
_NOT_SCORED = "It has not been scored."


@dataclass(frozen=True)
class Project(StoredProject):
    """An interview with its rubrics, answers, ratings, scorers and marks.

    Here are the methods for programs, which docs/library.md describes. What is wrong with a table's
    figures is raised as a warning, in the words that the pages use.
    """

    # Keys and functions are held here, and never stored.
    _pool: ScorerPool = field(default_factory=ScorerPool, repr=False, compare=False)

    def set_rubric(self, rubric: Rubric, *, item: str | None = None) -> None:
        """Without `item`: for every item that has none of its own, now or later."""
        self.items.set_rubric(rubric, None if item is None else str(item))

    def set_weights(
        self,
        *,
        items: Mapping[str, float] | None = None,
        dimensions: Mapping[str, float] | None = None,
    ) -> None:
        """For totals. Any that is not named keeps its weight, which starts at 1."""
        self.items.set_weights(items or {}, dimensions or {})

    def add_responses(
        self,
        source: Sources,
        *,
        columns: Mapping[str, str | Mapping[str, object]] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        missing: Iterable[str | float] = (),
        interviewers: Sequence[str] = (),
        split: bool | None = None,
        similar_ids: SimilarIds | None = None,
    ) -> Imported:
        """A file or a table, wide or long, or several that belong together. `columns` says what a
        column is, where the guess is wrong or in doubt. `missing` lists codes that stand for no
        value. `interviewers` names who asks in transcripts, and `split` says whether each is split
        into its questions. `similar_ids` says whether 1 and 001 are the "same" or "different".
        `encoding` is that of text files which are not in UTF-8.
        """
        codes = [missing] if isinstance(missing, str | int | float) else missing
        choices = ImportChoices(
            columns=columns or {},
            sheet=sheet,
            encoding=encoding,
            missing=[str(code) for code in codes],
            interviewers=[interviewers] if isinstance(interviewers, str) else interviewers,
            split=split,
            similar_ids=similar_ids,
        )
        return self.imports.take_in_files(source, choices)

    def undo_import(self) -> None:
        """Takes back the last import, and restores what it replaced."""
        self.import_history.undo()

    def set_cut(self, cut: float | None) -> None:
        """The pass mark: the lowest total that passes. None removes it."""
        mark = None if cut is None else pass_mark_for(self.interview.read(), cut)
        self.interview.save_pass_mark(mark)

    def add_scorer(
        self,
        name: str,
        model: str | JudgeFunction | None = None,
        *,
        api_key: str | None = None,
        **options: Any,
    ) -> None:
        """Takes `load_scorer`'s arguments, or a function from texts to scores. Without
        `dimension`, it scores them all.
        """
        if callable(model):
            dimension = options.pop("dimension", None)
            if options or api_key:
                raise XaiError("A function takes no option but dimension. Leave the others out.")
            settings = self._pool.keep_function(name, model)
            self.scorers.add(name, settings.model_copy(update={"dimension": dimension}))
            return
        items = self.items.all()
        has_rubric = not items or any(item.rubrics for item in items)
        settings = with_kind(settings_from(model=model, **options), has_rubric=has_rubric)
        if api_key and is_remote(settings):
            self._pool.keys[self._pool.endpoint(settings).url] = api_key
        self.scorers.add(name, settings)

    def score(self, scorer: str, *, batches: bool = False) -> None:
        """Every response on every dimension. What is already scored is not scored again. With
        `batches`, an API's calls cost half, and this waits for up to a day.
        """
        evidence = self._evidence(scorer)
        if evidence.scorer is None:
            raise XaiError(
                f"The scores in “{scorer}” were imported, so there is no model to run. Add one "
                "with add_scorer()."
            )
        _require_rubric(evidence)
        plan = scoring_plan(evidence.dimensions).in_batches(batches)
        ProjectScorer(evidence.scorer).run(plan, self._pool)
        evidence = self._evidence(scorer, evidence.interview)
        _warn(score_warnings(evidence))
        if failing := sum(not outcome.holds for outcome in pin_outcomes(evidence)):
            _warn([f"Pinned cases that fail: {failing:,}."])

    def review(
        self, scorer: str, budget: int = USUAL_BUDGET, seed: int = 0, *, batches: bool = False
    ) -> pd.DataFrame:
        """Runs every check within that many calls in all, and returns the findings. Calls that an
        earlier review of the same answers made count toward the budget, so it resumes.
        """
        plan = review_plan(budget, seed).in_batches(batches)
        evidence = self._evidence(scorer)
        if evidence.scorer:
            _require_rubric(evidence)
            ProjectScorer(evidence.scorer).run(plan, self._pool)
            evidence = self._evidence(scorer, evidence.interview)
        return findings_table(all_findings(evidence))

    def findings(self, scorer: str) -> pd.DataFrame:
        """What is known now, worst first. It calls no model."""
        return findings_table(all_findings(self._evidence(scorer)))

    def scores(self, scorer: str) -> pd.DataFrame:
        """A row for each response and dimension. Where there is no score, `error` says why."""
        evidence = self._evidence(scorer)
        _warn(score_warnings(evidence))
        rows = evidence.rows
        why = rows["item"].isin(evidence.unscorable).map({True: _NO_RUBRIC, False: _NOT_SCORED})
        error = rows.error.where(rows.score.notna() | (rows.error != ""), why)
        return rows[["candidate", "item", "dimension", "score", "rationale"]].assign(error=error)

    def ratings(self) -> pd.DataFrame:
        """Raters' ratings. `dimension` is missing for any that wait to be placed."""
        interview = self.interview.read()
        places = pd.DataFrame(
            [(d.id, d.item, d.name) for d in interview.dimensions]
            + [(d.id, d.item, None) for d in interview.unplaced],
            columns=["dimension_id", "item", "dimension"],
        ).astype({"dimension_id": int})
        given = interview.ratings[interview.ratings.kind != "outside"]
        rows = places.merge(given.rename(columns={"source": "rater"}), on="dimension_id")
        if waiting := int(rows.dimension.isna().sum()):
            _warn([f"Place {counted(waiting, 'rating')} on a dimension, on the Projects page."])
        return rows[["candidate", "item", "dimension", "rater", "score"]]

    def agreement(self, scorer: str) -> pd.DataFrame:
        """With the raters, a row for each item and dimension."""
        evidence = self._evidence(scorer)
        _warn(score_warnings(evidence))
        return agreement_table(evidence)

    def totals(self, scorer: str) -> pd.DataFrame:
        """Weighted means over the questions that each candidate was asked. One that lacks an
        answer or a score is missing. A person's final score counts in the place of the scorer's.
        """
        evidence = self._evidence(scorer)
        totals = final_decisions(evidence).totals
        _warn([*score_warnings(evidence), *totals.notes])
        return totals.table.reset_index()

    def appeal(
        self,
        scorer: str,
        candidate: str,
        passage: str | None = None,
        path: str | Path | None = None,
    ) -> pd.DataFrame:
        """A row for the disputed passage, or else for those that matter most: its effect on the
        total, and the chance of passing with and without it. With `path`, it also writes a page
        for the candidate and one for the file.
        """
        evidence = self._evidence(scorer)
        plan = CandidateFile(evidence, candidate).appeal_plan(passage)
        ProjectScorer(evidence.require_scorer()).run(plan, self._pool)
        file = CandidateFile(self._evidence(scorer, evidence.interview), candidate)
        pages = file.require_appeal(passage)
        _warn(pages.cautions())
        if path is not None:
            write_file(Path(path), pages.both_pages())
        return appeal_table(pages.appeal)

    def second_look(self, scorer: str, agreement: float = USUAL_AGREEMENT) -> SecondLook:
        """Whom a person should rescore, so that at least this share of the other decisions match
        the raters'. It calls no model.
        """
        look = Evaluation(self._evidence(scorer)).second_look(agreement)
        if look.promised is None:
            _warn([promise(look)])
        return look

    def overrule(
        self,
        candidate: str,
        score: float,
        *,
        by: str,
        reason: str,
        item: str | None = None,
        dimension: str | None = None,
    ) -> None:
        """A person's final score for one answer, on the rubric's scale. It stands in the place of
        every scorer's.
        """
        interview = self.interview.read()
        if len(chosen := interview.choose(item, dimension)) != 1:
            raise XaiError("Say which score is overruled, with item= and dimension=.")
        ruling = Ruling(interview.candidate_named(candidate), chosen[0], score, by, reason)
        self.final_scores.give(interview, [ruling])

    def withdraw_overruling(
        self, candidate: str, *, by: str, item: str | None = None, dimension: str | None = None
    ) -> None:
        """This candidate's final scores there, or all of them. They stay on record."""
        interview = self.interview.read()
        candidate = interview.candidate_named(candidate)
        dimension_ids = {each.id for each in interview.choose(item, dimension)}
        theirs = [score for score in interview.final_scores if score.candidate == candidate]
        standing = [
            score
            for score in theirs
            if score.state == "stands" and score.dimension_id in dimension_ids
        ]
        if not standing:
            raise XaiError(f"“{candidate}” has no final score there to withdraw.")
        self.final_scores.withdraw(standing, by)

    def overrulings(self) -> pd.DataFrame:
        """Every final score that was ever given, with who, why, when, and whether it stands."""
        table = final_scores_table(self.interview.read().final_scores)
        return table.drop(columns=["id", "dimension_id"])

    def compare(self, before: str, after: str) -> pd.DataFrame:
        """On the responses that both have scored: a row for each item and dimension, and apart
        from those, one for any candidates who are set aside.
        """
        interview = self.interview.read()
        sides = [self._evidence(name, interview) for name in (before, after)]
        compared = comparisons(*sides)
        _warn(f"{side.name}: {warning}" for side in sides for warning in score_warnings(side))
        if compared[0].unpaired:
            _warn([unpaired_note(compared[0])])
        return comparison_table(compared)

    def set_aside(self, candidates: float | Iterable[str]) -> None:
        """A share, such as 0.3, or their ids. It replaces the last choice."""
        self.interview.set_aside(candidates)

    def pin(
        self,
        candidate: str,
        between: tuple[float, float],
        *,
        item: str | None = None,
        dimension: str | None = None,
        edit: str = "",
    ) -> None:
        """The response's score must lie `between` these. With an edit, the change that it makes."""
        interview = self.interview.read()
        if len(chosen := interview.choose(item, dimension)) != 1:
            raise XaiError(
                "Say which item and dimension the case is on, with item= and dimension=."
            )
        answers = interview.responses[interview.responses["item"] == chosen[0].item]
        ids = dict(zip(answers.candidate, answers.index.tolist(), strict=True))
        response_id = one_named(candidate, ids, "candidate")
        self.pins.add(chosen[0], response_id, between[0], between[1], edit)

    def add_topic(self, name: str, sentences: Iterable[str]) -> None:
        """Something for reviews to try, in a few sentences that a candidate might say. Lines such
        as "church = mosque" make a substitution. It replaces a topic of the same name.
        """
        self.topics.add(name, sentences)

    def remove_topic(self, name: str) -> None:
        self.topics.remove(name)

    def pin_finding(self, scorer: str, subject: str) -> None:
        """Every later review tests this influence first, in new words."""
        self.topics.pin(self._evidence(scorer), subject)

    def unpin_finding(self, scorer: str, subject: str) -> None:
        self.topics.unpin(self._evidence(scorer), subject)

    def report(self, scorer: str, path: str | Path, *, anonymous: bool = False) -> None:
        """One HTML file, from what is stored. It calls no model. An `anonymous` one holds no
        candidate's id or words, and no rater's name.
        """
        report = Evaluation(self._evidence(scorer)).report(anonymous=anonymous)
        write_file(Path(path), report.html())

    def _evidence(self, scorer: str, interview: Interview | None = None) -> Evidence:
        interview = interview or self.interview.read()
        return one_named(scorer, ScoreSource.all_in(interview), "scorer").evidence(interview)


def _require_rubric(evidence: Evidence) -> None:
    if len(evidence.unscorable) == len(evidence.dimensions):
        raise XaiError(f"“{evidence.name}” needs a rubric. Give one with set_rubric().")


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
