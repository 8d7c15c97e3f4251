"""The model behind a name changes. A figure that mixes its versions must say so."""

from collections import Counter
from collections.abc import Iterable, Mapping


def distinct(served: Iterable[str]) -> dict[str, int]:
    """How often each answered. A reply without a fingerprint is no other version of its model."""
    counts = Counter(filter(None, served))
    return {
        name: count
        for name, count in counts.most_common()
        if not any(other.startswith(f"{name} (") for other in counts)
    }


def mixed_warning(versions: Mapping[str, int], what: str) -> str | None:
    if len(versions) < 2:
        return None
    counts = "; ".join(f"{name}: {count:,}" for name, count in list(versions.items())[:6])
    return (
        f"The model changed at the server: these {what} mix {len(versions)} versions of it "
        f"({counts}). A difference in the figures may come from that change."
    )


def change_warning(versions: Mapping[str, int], tried: str) -> str | None:
    """For one run's calls, where `tried` answered the scorer's trial."""
    models = {name.partition(" (")[0] for name in versions}
    if mixed := mixed_warning(versions, "calls"):
        return f"{mixed} Run it again to use only the current model." if len(models) > 1 else mixed
    if tried and models - {tried}:
        return f"The model changed at the server: {models.pop()} gave these scores, not {tried}."
    return None
