"""What an expert study will give and take, and how far it has come."""

from xai_core.base.names import counted
from xai_core.data.marking_plan import (
    CANDIDATES_NEEDED,
    MarkingForecast,
    Sufficiency,
    margin_with,
)

_NEEDED = f"the answers of {CANDIDATES_NEEDED} candidates, each marked by two experts or more"


def forecast_text(forecast: MarkingForecast) -> str:
    hours, minutes = divmod(forecast.minutes, 60)
    time = f"{hours} h {minutes} min" if hours else f"{minutes} min"
    work = f"Each expert marks up to {counted(forecast.answers, 'answer')}, in roughly {time}."
    sufficiency = forecast.sufficiency
    verdict = "This sample is large enough for an overall result."
    if not sufficiency.is_enough:
        verdict = (
            "This sample is enough for a first look, which can show large differences. A firm "
            f"result takes {_NEEDED}, and this has {sufficiency.marked_twice:,}."
        )
    if sufficiency.marked < 2:
        return f"One candidate's answers are too few for a result. {work}"
    return (
        f"{verdict} How well the judge matches the experts, from 0 to 1, will be known to within "
        f"about {margin_with(sufficiency.marked):.2f}. {work}"
    )


def progress_text(sufficiency: Sufficiency) -> str:
    if sufficiency.is_enough:
        twice = counted(sufficiency.marked_twice, "candidate")
        return f"There are enough marks: the answers of {twice} have been marked twice or more."
    return (
        f"Candidates marked so far: {sufficiency.marked:,}. That gives a first look. A firm "
        f"result takes a study of {CANDIDATES_NEEDED} candidates or more, each marked by two "
        "experts."
    )
