"""Ollama cuts a prompt at its context length without a word. Its count of tokens shows it."""

from xai_core.base.frozen import Frozen
from xai_core.scorers.api.completion import Reply

_USUAL_CONTEXTS = [2**power for power in range(9, 21)]
_NEAR = 4
_TEMPLATE_TOKENS = 60


class TokenCountSample(Frozen):
    """How the server counted one prompt."""

    tokens: int
    characters: int
    fewest: int

    @classmethod
    def of(cls, prompt: str, tokens: int) -> "TokenCountSample":
        words = prompt.split()
        characters = len(" ".join(words))
        return cls(tokens=tokens, characters=characters, fewest=min(len(words), characters // 5))


def was_cut(prompt: str, reply: Reply, known: TokenCountSample | None) -> bool:
    if not reply.prompt_is_counted:
        return False
    now = TokenCountSample.of(prompt, reply.usage.input_tokens)
    is_at_a_limit = any(abs(now.tokens - size) <= _NEAR for size in _USUAL_CONTEXTS)
    if known is None:
        return is_at_a_limit and now.tokens < now.fewest
    # A count that is no larger than the trial's is a constant, or leaves out a cached opening.
    if not (is_at_a_limit or now.tokens > known.tokens):
        return False
    # The rubric is in both prompts, so the tokens that it took beyond its words are taken again.
    fewest = now.fewest + max(0, min(known.tokens - known.fewest, known.fewest) - _TEMPLATE_TOKENS)
    expected = known.tokens + (now.characters - known.characters) / 5.5
    return now.tokens < (max(fewest, expected - _TEMPLATE_TOKENS) if is_at_a_limit else fewest)


def cut_message(reply: Reply) -> str:
    return (
        f"The server read only {reply.usage.input_tokens:,} tokens, which is not the whole prompt. "
        "Raise its context length (on Ollama, OLLAMA_CONTEXT_LENGTH)."
    )
