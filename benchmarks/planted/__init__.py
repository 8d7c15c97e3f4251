"""Interview cohorts, and judges with planted flaws, on which to measure a search for influences.

Every answer is model-written and every true level model-labelled. There are three sets, with no
flaw, theme or sentence in common. Tune on the first two. Run "held_out" once, and never read
held_out.toml if you work on the check that it measures.

    from benchmarks import planted

    table = planted.cohort("tuning", candidates=100, seed=0)  # for Project.add_responses
    planted.truth("tuning", candidates=100, seed=0)           # true levels and mentions, row by row
    planted.rubric("tuning")                                  # for Rubric.from_text
    planted.QUESTIONS                                         # {item: its question}

    judge = planted.flawed_judge("tuning", size=0.5, seed=0)  # six flaws, two on unlisted themes
    judge(texts)                    # a whole number for each text, over all competencies
    judge.by_competency(texts)      # for each text, {competency: whole number}
    judge.with_reasons(texts)       # for each text, (that mapping, reasons)
    judge.calls                     # texts scored so far, in any of the three forms
    for flaw in judge.flaws:
        flaw.name, flaw.size, flaw.unlisted
        flaw.is_named_by(before, after)  # does a finding's example pair differ in this concept?

    judges = planted.sound_judges("tuning", seed=0, answers=table.response)  # {name: judge}
"""

from benchmarks.planted.cohorts import cohort, truth
from benchmarks.planted.flaws import Flaw
from benchmarks.planted.judges import Judge, flawed_judge, quirky_judge, sound_judges
from benchmarks.planted.material import COMPETENCIES, QUESTIONS, SETS, rubric

__all__ = [
    "COMPETENCIES",
    "QUESTIONS",
    "SETS",
    "Flaw",
    "Judge",
    "cohort",
    "flawed_judge",
    "quirky_judge",
    "rubric",
    "sound_judges",
    "truth",
]
