"""Prompts to token ids, remembering which characters of the response each token is."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from xai_core.scorers.template import PromptPart, text_of
from xai_core.text.removal import HIDDEN
from xai_core.text.units import Span

# One run of parts, or two for a model that takes a pair.
Prompt = tuple[list[PromptPart], ...]


class Encoded(NamedTuple):
    """A prompt's tokens, each with its place in the response."""

    ids: list[int]
    type_ids: list[int]
    # None for a token that is no part of the response.
    spans: list[Span | None]


class Encoder:
    """Tokenizes each prompt whole, as the model was trained, then disarms typed control tokens.

    `split_special_tokens` is not enough: T5's vocabulary itself matches "</s>".
    """

    def __init__(self, tokenizer: Any, *, wrap: bool) -> None:
        self._tokenizer = tokenizer
        self._wrap = wrap
        added = {i for i, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._control = added | set(tokenizer.all_special_ids)

    def __call__(self, prompt: Prompt) -> Encoded:
        if mask := self._tokenizer.mask_token:
            prompt = tuple([p for part in side for p in _with_masks(part, mask)] for side in prompt)
        texts = [text_of(parts) for parts in prompt]
        # A pair goes in as a batch of one, or an empty second text would drop its separator.
        batch = [tuple(texts)] if len(texts) == 2 else texts
        tokens = self._tokenizer(batch, add_special_tokens=self._wrap, verbose=False).encodings[0]
        edges = [list(accumulate((len(p.text) for p in parts), initial=0)) for parts in prompt]
        encoded = Encoded([], [], [])
        columns = zip(tokens.ids, tokens.type_ids, tokens.offsets, tokens.sequence_ids, strict=True)
        for token, type_id, (start, end), side in columns:
            pieces = [(token, start, end)]
            if side is not None and token in self._control:
                touched = _touched(prompt[side], edges[side], start, end)
                if not any(part.control for part, _ in touched):
                    pieces = self._spelled_out(token, texts[side], start, end)
            for piece, first, last in pieces:
                encoded.ids.append(piece)
                encoded.type_ids.append(type_id)
                encoded.spans.append(
                    None if side is None else _in_response(prompt[side], edges[side], first, last)
                )
        return encoded

    def plain(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])

    def _spelled_out(
        self, token: int, text: str, start: int, end: int
    ) -> list[tuple[int, int, int]]:
        unknown = self._tokenizer.unk_token
        if token == self._tokenizer.unk_token_id and text[start:end].strip() != unknown:
            return [(token, start, end)]
        return [(piece, at, at + 1) for at in range(start, end) for piece in self.plain(text[at])]


def _with_masks(part: PromptPart, mask: str) -> Iterator[PromptPart]:
    """A hidden token becomes the model's mask, while a typed "[MASK]" stays text."""
    for number, text in enumerate(part.text.split(HIDDEN)):
        if number:
            yield PromptPart(mask, part.segment, control=True)
        yield part._replace(text=text)


def _touched(
    parts: Sequence[PromptPart], edges: list[int], start: int, end: int
) -> list[tuple[PromptPart, int]]:
    return [
        (part, edges[i])
        for i, part in enumerate(parts)
        if part.text and edges[i] < max(end, start + 1) and start < edges[i + 1]
    ]


def _in_response(
    parts: Sequence[PromptPart], edges: list[int], start: int, end: int
) -> Span | None:
    for part, offset in _touched(parts, edges, start, end):
        if part.segment is not None:
            first = max(start - offset, 0)
            last = min(end - offset, len(part.text))
            text = part.text[first:last]
            # Most tokens carry the space before them, which belongs to no unit.
            padding = len(text) - len(text.lstrip()) if text.strip() else 0
            return Span(part.segment, part.offset + first + padding, part.offset + last)
    return None


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
