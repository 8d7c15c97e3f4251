"""What the owner wants every review to try: their own topics, and pinned findings."""

from collections.abc import Iterable

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import folded, one_named
from xai_core.checks.influences.changes import listed_names, own_topic
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.results import results_of
from xai_core.checks.influences.verdicts import competency_named, main_size
from xai_core.data.evidence import Evidence
from xai_core.data.pins import PinnedFinding
from xai_core.projects.part import ProjectPart
from xai_core.store.database import existing, reading
from xai_core.store.tables import ProjectRow
from xai_core.text.response import well_formed

# Fewer cannot tell a topic from one way of putting it.
_FEWEST_SENTENCES = 3


class Topics(ProjectPart):
    """The owner's own topics, and the findings that they have pinned."""

    def all(self) -> dict[str, list[str]]:
        with reading() as session:
            return existing(session, ProjectRow, self.project_id).topics

    def add(self, name: str, sentences: Iterable[str]) -> None:
        lines = sentences.splitlines() if isinstance(sentences, str) else list(sentences)
        if not all(isinstance(text, str) for text in [name, *lines]):
            raise XaiError("Give a topic's name and each of its sentences as text.")
        name = " ".join(well_formed(name).split())
        lines = [" ".join(well_formed(line).split()) for line in lines if line.strip()]
        lines = list(dict.fromkeys(lines))
        if not (name and lines):
            raise XaiError("Give the topic a name, and a few sentences that a candidate might say.")
        if folded(name) in map(folded, listed_names()):
            raise XaiError(f"Every review already tries “{name}”. Give your topic another name.")
        size = len(name) + sum(map(len, lines))
        limits.refuse_above(
            limits.COMMENT_CHARACTERS, size, "characters in the topic", "Shorten it."
        )
        if own_topic(name, lines).kind == "topic" and len(lines) < _FEWEST_SENTENCES:
            raise XaiError(
                f"Give {_FEWEST_SENTENCES} or more different sentences, one on each line. With "
                "fewer, a review cannot tell whether the topic moves the score or only its "
                "wording."
            )
        with self.changing() as session:
            project = existing(session, ProjectRow, self.project_id)
            others = {
                old: kept for old, kept in project.topics.items() if folded(old) != folded(name)
            }
            project.topics = others | {name: lines}

    def remove(self, name: str) -> None:
        with self.changing() as session:
            project = existing(session, ProjectRow, self.project_id)
            gone = one_named(name, {each: each for each in project.topics}, "topic")
            project.topics = {each: kept for each, kept in project.topics.items() if each != gone}

    def pinned(self) -> list[PinnedFinding]:
        with reading() as session:
            pinned = existing(session, ProjectRow, self.project_id).pinned
        return [PinnedFinding.model_validate(fields) for fields in pinned]

    def pin(self, evidence: Evidence, subject: str) -> None:
        influence = _influence_named(evidence, subject)
        if not influence.is_tested:
            raise XaiError(
                f"“{subject}” has not been tried on “{evidence.name}”. Run a review first."
            )
        pin = PinnedFinding(
            change=influence.change.key,
            sign=-1 if main_size(influence).figure.value < 0 else 1,
            competency=competency_named(influence),
        )
        self._replace_pin(pin.change, [pin])

    def unpin(self, evidence: Evidence, subject: str) -> None:
        self._replace_pin(_influence_named(evidence, subject).change.key, [])

    def _replace_pin(self, change: str, pins: list[PinnedFinding]) -> None:
        with self.changing() as session:
            project = existing(session, ProjectRow, self.project_id)
            others = [fields for fields in project.pinned if fields["change"] != change]
            project.pinned = [*others, *(pin.model_dump() for pin in pins)]


def _influence_named(evidence: Evidence, subject: str) -> Influence:
    influences = {result.subject: result.influence for result in results_of(evidence)}
    return one_named(subject, influences, "influence")
