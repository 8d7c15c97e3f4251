"""Reading the scores of a scorer or an imported column, under any version of the rubrics."""

from dataclasses import replace
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.data.cohort import Interview
from xai_core.data.evidence import Evidence, evidence_from
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.projects.experts.marks import ExpertMarks
from xai_core.projects.scorers.records import StoredRecords
from xai_core.projects.scorers.scorers import Scorers
from xai_core.scorers.trained import seen_by


class ScoreSource(NamedTuple):
    """Something that has scores, or could have: a scorer's version, or an imported column."""

    # A column is given by its name.
    source: SavedScorer | str
    # None for today's.
    rubric_version: int | None = None

    @classmethod
    def all_in(cls, interview: Interview) -> dict[str, "ScoreSource"]:
        """By name. A scorer is there once more for each earlier rubric that it ran under."""
        sources = Scorers(interview.project_id).sources()
        by_name = {name: cls(source) for name, source in sources.items()}
        for name, source in sources.items():
            if isinstance(source, SavedScorer):
                for earlier in cls.under_earlier_rubrics(source, interview):
                    by_name[f"{name}, rubric version {earlier.rubric_version}"] = earlier
        return by_name

    @classmethod
    def under_earlier_rubrics(
        cls, scorer: SavedScorer, interview: Interview
    ) -> list["ScoreSource"]:
        """Those that it has results under, the newest first."""
        versions = {old.id: old.version for item in interview.items for old in item.rubrics[:-1]}
        rubric_ids = StoredRecords.of(scorer).rubrics_used() if versions else set()
        used = {versions[rubric_id] for rubric_id in rubric_ids if rubric_id in versions}
        return [cls(scorer, number) for number in sorted(used, reverse=True)]

    def stamp(self, interview: Interview) -> tuple[object, ...]:
        """It differs whenever its evidence may, or anything that a check reads with it."""
        made: object = self.source
        if isinstance(self.source, SavedScorer):
            made = (self.source.id, self.source.title, StoredRecords.of(self.source).latest_id())
        return interview.stamp, ExpertMarks(interview.project_id).stamp(), made, self.rubric_version

    def evidence(
        self, interview: Interview, item: str | None = None, dimension: str | None = None
    ) -> Evidence:
        """Without an item or a dimension, on all that the source is for."""
        if self.rubric_version:
            interview = interview.as_of(self.rubric_version)
        source = self.source
        covered = self._covered(interview, item, dimension)
        if isinstance(source, str):
            records = StoredRecords(interview.project_id)
            evidence = evidence_from(interview, source, covered, records)
        else:
            records = StoredRecords(interview.project_id, source.id)
            evidence = evidence_from(interview, source, covered, records, seen_by(source.settings))
        return replace(evidence, rubric_version=self.rubric_version)

    def _covered(
        self, interview: Interview, item: str | None, dimension: str | None
    ) -> list[ItemDimension]:
        chosen = interview.choose(item, dimension)
        if not chosen:
            raise XaiError(f"“{interview.name}” has no responses yet. Import some first.")
        if isinstance(self.source, str):
            name = self.source
            scored = {each.id for each in interview.scored_by(name)}
            covered = [each for each in chosen if each.id in scored]
        else:
            name = self.source.title
            on_its_items = (each for each in chosen if self.source.is_for(each.item))
            covered = [each for each in on_its_items if self.source.covers(each.name)]
        if covered:
            return covered
        hint = ""
        if interview.unplaced:
            hint = " Some scores or ratings have no competency yet. Choose it on the Projects page."
        raise XaiError(f"“{name}” does not score {listed(d.name for d in chosen)} here.{hint}")
