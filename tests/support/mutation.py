import random

_SPLINTERS = [
    b'"',
    b"\n",
    b"\n\n",
    b",",
    b"|",
    b"\t",
    b":",
    b"{",
    b"]",
    b"-",
    b"7",
    b"\xff",
    b"null",
]


def mutated(content, seed):
    """With a few bytes cut, doubled or put in."""
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        end = at + rng.choice([1, 3, 12, 60])
        new = rng.choice([b"", content[at:end] * 2, rng.choice(_SPLINTERS) + content[at:end]])
        content = content[:at] + new + content[end:]
    return content
