"""A pass mark in words."""

from xai_core.data.pass_mark import PassMark


def at_pass_mark(mark: PassMark) -> str:
    value = f"{mark.value:g}" if mark.origin == "set" else f"{mark.value:.3g}"
    phrases = {
        "set": f"at the pass mark of {value}",
        "matched": f"at a pass mark of {value}, which matches yours on this scale",
        "middle": f"at the middle total of {value}, which stands in for your pass mark",
    }
    return phrases[mark.origin]
