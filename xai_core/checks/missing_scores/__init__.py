"""Answers that have no score, and whether the scorer fails on some people more than on others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from xai_core.base.names import counted
from xai_core.base.shuffling import lot_of
from xai_core.checks.check import Allowance, Check
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding
from xai_core.data.groupings import FEWEST_TO_JUDGE, single_groupings
from xai_core.data.results import SCORING
from xai_core.jobs.task import Work, in_lottery_order, work_on
from xai_core.metrics.fairness import Rate, chance_of_so_few, mean_gap
from xai_core.metrics.intervals import share_of
from xai_core.views.drawing.blocks import Block, Table, number

_ADVICE = "They cannot pass without a score. Find out why it fails, and have a person score them."
_MOST_REASONS = 10


class MissingScores(Check):
    """Tests failures against group, length and rating. Its work is the scoring itself."""

    id = "missing scores"
    title = "Does everyone get a score?"
    chance = 0.002
    comes_first = True

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        answers = _tried_answers(evidence)
        failed = answers[answers.failed]
        if len(evidence.unscored):
            yield self._unscored(evidence)
        if len(failed):
            yield self._failed(evidence, answers)
            people = _one_answer_each(answers)
            yield from self._by_group(evidence, people)
            yield from self._by_figure(evidence, people)
        elif len(answers) and evidence.unscored.empty:
            text = f"Every answer has a score ({len(answers):,} in all)."
            yield self.finding("clear", text, subject="failed", effect=share_of(0, len(answers)))
        elif evidence.unscored.empty:
            yield self.finding("not tested", "No answer can be scored yet.", advice="Add a rubric.")

    def _unscored(self, evidence: Evidence) -> Finding:
        waiting = len(evidence.unscored.drop_duplicates(["candidate", "item"]))
        every = len(evidence.rows.drop_duplicates(["candidate", "item"]))
        return self.finding(
            "not tested",
            f"Still unscored: {waiting:,} of {counted(every, 'answer')}, which count in no figure.",
            subject="unscored",
            advice="Score them." if evidence.scorer else "Import their scores.",
        )

    def _failed(self, evidence: Evidence, answers: pd.DataFrame) -> Finding:
        failed = answers[answers.failed]
        return self.finding(
            "flag" if len(failed) == len(answers) else "undecided",
            f"The judge failed on {len(failed):,} of {counted(len(answers), 'answer')}, so "
            f"nothing can be decided for {counted(failed.candidate.nunique(), 'candidate')}.",
            subject="failed",
            effect=share_of(len(failed), len(answers))._replace(n=answers.candidate.nunique()),
            examples=evidence.examples(failed),
            advice="Score them again, or have a person score them.",
        )

    def _by_group(self, evidence: Evidence, people: pd.DataFrame) -> Iterator[Finding]:
        groupings = single_groupings(evidence.interview.groups.loc[people.candidate])
        for column, groups in groupings.items():
            known = people[groups.to_numpy() != ""]
            names = groups[groups != ""].to_numpy()
            for name in np.unique(names):
                members = known[names == name]
                others = known[names != name]
                if min(len(members), len(others)) < FEWEST_TO_JUDGE:
                    continue
                scored = Rate(int((~members.failed).sum()), len(members))
                others_scored = Rate(int((~others.failed).sum()), len(others))
                tests = len(groupings) * len(np.unique(names))
                if chance_of_so_few(scored, others_scored) <= 0.6 * self.chance / tests:
                    gap = mean_gap(members.failed.to_numpy(float), others.failed.to_numpy(float))
                    start = f"By {column}, the judge fails more often on “{name}”"
                    yield self.finding(
                        "flag",
                        f"{start}: it gave no score for {members.failed.sum():,} of "
                        f"{counted(len(members), 'candidate')}, against {others.failed.sum():,} of "
                        f"the other {len(others):,}.",
                        subject=f"{column}: {name}",
                        effect=gap,
                        examples=evidence.examples(members[members.failed]),
                        advice=_ADVICE,
                        severity=gap.value,
                    )

    def _by_figure(self, evidence: Evidence, people: pd.DataFrame) -> Iterator[Finding]:
        wordings = {
            "words": ("length", "longer answers", "shorter answers", "words", ".0f"),
            "human": ("rating", "stronger answers", "weaker answers", "from your raters", ".1f"),
        }
        for column, (subject, higher, lower, unit, pattern) in wordings.items():
            known = people.dropna(subset=column)
            failed = known[known.failed]
            scored = known[~known.failed]
            ranks = f"{column}_rank"
            if min(len(failed), len(scored)) < 2 or known[ranks].nunique() < 2:
                continue
            if mannwhitneyu(failed[ranks], scored[ranks]).pvalue <= 0.2 * self.chance:
                which = higher if failed[ranks].mean() > scored[ranks].mean() else lower
                yield self.finding(
                    "flag",
                    f"The judge fails more often on {which}: those without a score average "
                    f"{number(failed[column].mean(), pattern)} {unit}, and the rest "
                    f"{number(scored[column].mean(), pattern)}.",
                    subject=subject,
                    effect=mean_gap(failed[column].to_numpy(float), scored[column].to_numpy(float)),
                    examples=evidence.examples(failed),
                    advice=_ADVICE,
                )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        reasons = evidence.in_view.rows.error
        counts = reasons[reasons != ""].value_counts()
        if len(counts):
            table = counts.rename_axis("Why it failed").reset_index(name="Scores")
            more = f"The commonest {_MOST_REASONS} are shown." if len(table) > _MOST_REASONS else ""
            yield Table("failures", table.head(_MOST_REASONS), table, more, personal=True)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        rows = evidence.rows[~evidence.rows["item"].isin(evidence.unscorable)]
        waiting = rows[rows.score.isna() | rows.stale]
        return in_lottery_order(work_on(waiting, evidence.dimensions, SCORING))


def _tried_answers(evidence: Evidence) -> pd.DataFrame:
    """A row for each answer that the scorer was given. It `failed` if any of its scores did."""
    rows = evidence.rows[evidence.rows.score.notna() | (evidence.rows.error != "")]
    rows = rows.assign(failed=rows.error != "").sort_values(
        ["failed", "dimension"], ascending=False
    )
    answers = rows.groupby(["candidate", "item"], as_index=False).agg(
        failed=("failed", "first"),
        dimension_id=("dimension_id", "first"),
        response_id=("response_id", "first"),
        words=("words", "first"),
        human=("human", "mean"),
    )
    answers["words"] = answers.words.where(answers.response_id > 0)
    # Within its question, as questions differ in the length and the scale of their answers.
    ranks = answers.round({"human": 9}).groupby("item")[["words", "human"]].rank(pct=True)
    return answers.join(ranks.add_suffix("_rank"))


def _one_answer_each(answers: pd.DataFrame) -> pd.DataFrame:
    """One person's answers are not independent. Each is represented by one that failed, if any
    did, drawn at random.
    """
    lots = (answers.candidate + "\n" + answers["item"]).map(lot_of)
    ordered = answers.assign(lot=lots).sort_values(["failed", "lot"], ascending=False)
    return ordered.drop_duplicates("candidate").sort_values("candidate")
