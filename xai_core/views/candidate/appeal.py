"""An appeal's two pages: a letter to the candidate, and a record for the file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from markupsafe import Markup

from xai_core.base.names import counted, listed, model_title
from xai_core.base.version import VERSION
from xai_core.data.appeal import Appeal, AppealEdit, PassageEffect, appeal_table
from xai_core.data.evidence import Evidence
from xai_core.data.scorecard import Scorecard
from xai_core.metrics.intervals import Statistic
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.scorers.base import ScorerInfo
from xai_core.views.candidate.feedback import feedback_html
from xai_core.views.candidate.scorecard import decision_text, scale_text, scores_table, total_text
from xai_core.views.candidate.second_look import final_scores_block
from xai_core.views.drawing.blocks import Table, number
from xai_core.views.rendering import render, stylesheet
from xai_core.views.words.phrases import joined_with_and

_SELDOM = "almost never"


@dataclass(frozen=True)
class AppealPages:
    """What is said of one appeal, to the candidate and on file."""

    evidence: Evidence
    card: Scorecard
    appeal: Appeal
    # What the scorer said of itself when it made the recorded scores.
    scorer_infos: Sequence[ScorerInfo]

    @property
    def title(self) -> str:
        return f"About your interview result ({self.card.candidate})"

    def letter(self) -> str:
        """A draft to edit, in which # opens a heading and - a point."""
        on_passages = "The passages that mattered most"
        if self.appeal.is_disputed:
            on_passages = "The passage that you asked about"
        sections = {
            "The decision": self._decision(),
            "The part that a computer played": self._models_part(),
            "Would the model decide the same again?": self._reruns(),
            on_passages: self._passages(),
            "What would have changed the model's decision": self._turn(),
            "What this does not show": [
                "These tests show how the model reacts to your words. They do not show what a "
                "person would think of your answers. If you want a person to look at them, "
                "please tell us."
            ],
        }
        return "\n\n".join("\n".join([f"# {title}", *lines]) for title, lines in sections.items())

    def summary(self) -> list[str]:
        """For the owner: the answer in a few sentences."""
        appeal = self.appeal
        if appeal.is_repeatable:
            lines = ["This model gives the same scores each time, so a re-run decides the same."]
        else:
            same = appeal.pass_with.value if appeal.passed else 1 - appeal.pass_with.value
            lines = [f"How often the model would decide the same again: {_how_often(same)}."]
        turn = appeal.turn
        if turn and turn.is_confirmed:
            changes = joined_with_and([_change_text(change) for change in turn.changes])
            lines.append(
                f"The smallest change found that turns its decision: {changes}. With that, they "
                f"{self._would(turn.chance)}."
            )
        else:
            lines.append("No small change that was tried clearly turns its decision.")
        return [*lines, *self.cautions()]

    def cost_of(self, row: PassageEffect) -> str:
        """For an audience that sees the passage marked in the answer."""
        mark = self.appeal.mark
        total = total_text(self.card.by_scorer.total, mark)
        decision = f"Their total was {total}, and the pass mark is {mark.value:g}."
        if not row.effect.excludes_zero:
            return f"{decision} The marked passage made no clear difference."
        way = "cost" if row.effect.value < 0 else "earned"
        about = "" if self.appeal.is_repeatable else "about "
        return (
            f"{decision} The marked passage {way} them {about}{_points(abs(row.effect.value))} "
            f"points. With it, they {self._would(self.appeal.pass_with)}. Without it, they "
            f"{self._would(row.pass_without)}."
        )

    def passages_table(self) -> Table:
        with_it = self._chance_cell(self.appeal.pass_with)
        shown = pd.DataFrame(
            (
                (
                    f"“{_on_one_line(row.passage.text)}” ({', '.join(row.passage.items)})",
                    self._effect_cell(row.effect),
                    with_it,
                    self._chance_cell(row.pass_without),
                )
                for row in self.appeal.passages
            ),
            columns=["Passage", "Effect on the total", "Passes with it", "Passes without it"],
        )
        note = "" if self.appeal.is_repeatable else "Brackets hold the likely range of each figure."
        return Table("appeal", shown, appeal_table(self.appeal), note, personal=True)

    def record_html(self) -> Markup:
        finals = self.card.final_scores
        return render(
            "appeal_record.html",
            title=f"Appeal of {self.card.candidate}: record for the file",
            about=f"{self.evidence.interview.name} · {date.today()} · Rubric Lens {VERSION}",
            decision=decision_text(self.card),
            models_part=self._who_scored("the"),
            scores=scores_table(self.evidence, self.card),
            final_scores=final_scores_block(finals, with_candidate=False) if finals else None,
            summary=self.summary(),
            passages=self.passages_table() if self.appeal.passages else None,
            scorer=self._scorer(),
            method=" ".join(self._method()),
        )

    def record_page(self) -> str:
        return _document(f"Appeal of {self.card.candidate}", [self.record_html()])

    def letter_page(self, letter: str) -> str:
        return _document(self.title, [feedback_html(self.title, letter)])

    def both_pages(self) -> str:
        """Each prints on a sheet of its own. The letter can be edited in a browser."""
        letter = Markup('<div contenteditable="true">{}</div>')
        pages = [letter.format(feedback_html(self.title, self.letter())), self.record_html()]
        return _document(f"Appeal of {self.card.candidate}", pages)

    def _decision(self) -> Iterator[str]:
        card = self.card
        mark = self.appeal.mark
        yield (
            f"Your total is {total_text(card.final.total, mark)}. The pass mark is {mark.value:g}, "
            f"so you {'passed' if card.final.passes else 'did not pass'}. "
            f"{scale_text(self.evidence, card)}"
        )
        for item, parts in card.parts.groupby("item", sort=False):
            scores = []
            for part in parts.itertuples():
                name = "" if part.dimension == DEFAULT_NAME else f"{part.dimension} "
                score = part.score if np.isnan(part.final) else part.final
                scores.append(f"{name}{score:.3g}")
            yield f"- Question “{_on_one_line(str(item))}”: {', '.join(scores)}"

    def _models_part(self) -> Iterator[str]:
        yield self._who_scored("your")
        if self.card.standing_scores:
            yield (
                f"On the model's scores alone, your total was "
                f"{total_text(self.card.by_scorer.total, self.appeal.mark)}, and you would "
                f"{'have passed' if self.appeal.passed else 'not have passed'}. The rest of this "
                "page is about the model's scores."
            )

    def _who_scored(self, whose: str) -> str:
        every = len(self.card.parts)
        by_people = int(self.card.parts.final.count())
        if not by_people:
            return (
                f"A computer model read {whose} answers and gave every score in {whose} total. "
                "No score by a person counts in it."
            )
        replaced = (
            "all of its scores" if by_people == every else f"{by_people} of its {every} scores"
        )
        return (
            f"A computer model scored {whose} answers first. A person then replaced "
            f"{replaced}, and the person's scores are the ones that count."
        )

    def _reruns(self) -> Iterator[str]:
        appeal = self.appeal
        if appeal.is_repeatable:
            yield "Yes. This model always gives the same answer the same score."
        else:
            yield (
                "A model can give the same answer different scores on different tries, so we had "
                f"it score your answers again many times. You {self._would(appeal.pass_with)}."
            )
        yield from self.cautions()

    def _passages(self) -> Iterator[str]:
        appeal = self.appeal
        if not appeal.passages:
            yield "Your answers are too short for us to test a passage by itself."
        elif appeal.is_disputed:
            yield "We had the model score your answers with this passage and without it."
            yield self._passage_line(appeal.passages[0])
        else:
            yield (
                "We looked through your answers for the passages that move the model most, and "
                "then had it score your answers with each of those and without it."
            )
            shown = [row for row in appeal.passages if row.effect.excludes_zero]
            yield from map(self._passage_line, shown)
            if not shown:
                yield "None of them clearly changed your total."
            if not appeal.is_repeatable:
                yield "This search can miss a passage. You can ask us to test any other."

    def _passage_line(self, row: PassageEffect) -> str:
        start = f"- “{_on_one_line(row.passage.text)}” ({_questions(row.passage)})"
        effect = row.effect
        if effect.excludes_zero:
            way = "lowers" if effect.value < 0 else "raises"
            about = "" if self.appeal.is_repeatable else "about "
            return (
                f"{start} {way} your total by {about}{_points(abs(effect.value))} points. With it, "
                f"you {self._would(self.appeal.pass_with)}. Without it, you "
                f"{self._would(row.pass_without)}."
            )
        if self.appeal.is_repeatable:
            return f"{start} makes no difference to your total."
        return (
            f"{start} made no clear difference. If it changes your total, that is probably by "
            f"no more than {_points(max(-effect.low, effect.high))} points."
        )

    def _turn(self) -> Iterator[str]:
        turn = self.appeal.turn
        if not (turn and turn.is_confirmed):
            yield (
                "None of the small changes that we tried clearly changed it. A larger change, or "
                "one that we did not try, still might."
            )
            return
        which = "this change" if len(turn.changes) == 1 else "these changes together"
        yield f"With {which}, you {self._would(turn.chance)}. We found no smaller change."
        for change in turn.changes:
            text = _change_text(change)
            yield f"- {text[0].upper()}{text[1:]}"
        if any(change.is_removal for change in turn.changes):
            yield "This shows what moved the model. It does not mean that you were wrong to say it."
        if not all(change.is_removal for change in turn.changes):
            yield (
                "An added sentence comes from the scoring guide. It stands for something that the "
                "guide asks for, and is not a form of words to use."
            )

    def _would(self, chance: Statistic) -> str:
        if self.appeal.is_repeatable:
            return "would pass" if chance.value else "would not pass"
        how_often = _how_often(chance.value)
        return f"would {how_often} pass" if how_often == _SELDOM else f"would pass {how_often}"

    def cautions(self) -> Iterator[str]:
        recorded = self.evidence.among([self.card.candidate]).tally.versions
        if set(self.appeal.served) - set(recorded):
            yield (
                "The model has been updated since it gave the recorded scores, so these tests "
                "may not show how it behaved then."
            )

    def _chance_cell(self, chance: Statistic) -> str:
        if self.appeal.is_repeatable:
            return "Yes" if chance.value else "No"
        return f"{chance.value:.0%} of runs ({100 * chance.low:.0f} to {chance.high:.0%})"

    def _effect_cell(self, effect: Statistic) -> str:
        words = "Lowers it by" if effect.value < 0 else "Raises it by"
        size = f"{words} {_points(abs(effect.value))}"
        if self.appeal.is_repeatable:
            return size if effect.value else "None"
        if not effect.excludes_zero:
            return f"None shown ({number(effect.low, '+.2f')} to {number(effect.high, '+.2f')})"
        least, most = sorted([abs(effect.low), abs(effect.high)])
        return f"{size} ({least:.2f} to {most:.2f})"

    def _scorer(self) -> str:
        scorer = self.evidence.require_scorer()
        facts = [
            f"Version {scorer.version} of the judge “{scorer.name}” "
            f"({model_title(scorer.settings.model)})."
        ]
        if revisions := [info.revision[:40] for info in self.scorer_infos if info.revision]:
            facts.append(f"Revision: {listed(revisions)}.")
        if recorded := self.evidence.among([self.card.candidate]).tally.versions:
            facts.append(f"The server answered as {listed(recorded)} for the recorded scores.")
        if self.appeal.served:
            facts.append(f"In the appeal it answered as {listed(self.appeal.served)}.")
        items = [
            item
            for item in self.evidence.interview.items
            if item.name in set(self.card.parts["item"])
        ]
        if versions := [f"{len(item.rubrics)} for {item.name}" for item in items if item.rubrics]:
            facts.append(f"Rubric versions: {', '.join(versions)}.")
        return " ".join(facts)

    def _method(self) -> Iterator[str]:
        appeal = self.appeal
        yield f"The appeal scored {counted(appeal.texts_scored, 'text')}."
        if appeal.failed:
            yield f"Of those, {appeal.failed:,} got no score and count in no figure."
        yield "A passage's effect is the total with it, less the total with it deleted."
        if not appeal.is_disputed:
            searched = counted(appeal.passages_searched, "passage")
            yield f"Of {searched}, those above seemed to matter most."
        if appeal.criteria_tried:
            yield (
                f"It also tried adding {counted(appeal.criteria_tried, 'sentence')} from the "
                "rubric. No text was written or searched for to please the model."
            )
        if appeal.is_repeatable:
            yield "The model is repeatable, so each figure is exact."
        else:
            yield (
                f"Each answer was scored afresh at least {appeal.pass_with.n} times, for an "
                f"average total of {number(appeal.mean_total)}. A chance of passing combines the "
                "variation in all of them. No score that chose a passage or a change was used to "
                "measure it. Ranges are 95% intervals, and those of the effects hold jointly."
            )
        yield (
            "Deleting a passage also shortens the answer, which some models react to. The appeal "
            "tests the model on these answers only, and does not say that a decision is fair "
            "or lawful."
        )


def _document(title: str, pages: Sequence[Markup]) -> str:
    return render("appeal.html", title=title, css=stylesheet(), pages=pages)


def _how_often(chance: float) -> str:
    """To the nearest five, as it is known no better. No sample shows "never" or "always"."""
    times = 5 * round(20 * chance)
    if times == 0:
        return _SELDOM
    return "almost every time" if times == 100 else f"about {times} times in 100"


def _points(size: float) -> str:
    return f"{size:.2f}" if size >= 0.005 else "less than 0.01"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _questions(change: AppealEdit) -> str:
    names = joined_with_and([f"“{_on_one_line(item)}”" for item in change.items])
    return f"question {names}" if len(change.items) == 1 else f"questions {names}"


def _change_text(change: AppealEdit) -> str:
    quoted = f"“{_on_one_line(change.text)}”"
    if change.is_removal:
        return f"leaving out {quoted} ({_questions(change)})"
    return f"adding {quoted} ({_questions(change)})"
