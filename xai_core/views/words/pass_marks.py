"""A pass mark in words."""

from xai_core.data.pass_mark import PassMark


def at_pass_mark(mark: PassMark) -> str:
    """A trial mark gets no figure: it lies between two totals that may round to the same one."""
    phrases = {
        "set": f"at the pass mark of {mark.value:g}",
        "matched": f"at a pass mark of {mark.value:g}, which matches yours on this scale",
        "middle": "at a trial pass mark that about half of the candidates reach",
    }
    return phrases[mark.origin]
