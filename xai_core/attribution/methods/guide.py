"""Three questions that lead to a method."""

from typing import Literal, NamedTuple

Compute = Literal["little", "some", "plenty"]


class MethodAdvice(NamedTuple):
    """The method to use, and the reason as the user reads it."""

    method: str
    why: str
    # The default budget is multiplied by this.
    effort: int = 1


def advise(*, internals: bool, compute: Compute, convince: bool) -> MethodAdvice:
    if compute == "plenty":
        return MethodAdvice(
            "kernel_shap",
            "You have calls to spare. This method gives the strongest evidence, each part's fair "
            "share of the score, and works with any model.",
            effort=3,
        )
    if compute == "some" and (convince or not internals):
        return MethodAdvice(
            "kernel_shap",
            "Its values add up to the score and come with intervals, which an audience can check.",
        )
    if compute == "some":
        return MethodAdvice(
            "integrated_gradients",
            "It gives every word a direction at a cost that hardly grows with the number of "
            "words. Check it with the deletion test.",
        )
    if internals and not convince:
        return MethodAdvice(
            "attention",
            "One pass shows where the model looked. Take it as a hint for yourself, not evidence.",
        )
    return MethodAdvice(
        "leave_one_out",
        "It takes one call for each part, and anyone can follow it: take this out, and the score "
        "moves by that.",
    )
