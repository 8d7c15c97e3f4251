"""Candidate templates and label words for BFF (Gao, Fisch and Chen 2021)."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.scorers.hub import model_folder
from xai_core.scorers.local.families.cloze import ClozeScorer
from xai_core.scorers.local.runtime.checkpoint import Checkpoint, load_checkpoint
from xai_core.scorers.local.runtime.encoding import Encoder
from xai_core.scorers.template import PromptPart, fill
from xai_core.training.examples import Example, TrainingTask
from xai_core.training.ways import ClozePrompt

# T5's tokens for the gap before the label word, the gap after it, and the end of its reply.
_SENTINELS = ("<extra_id_0>", "<extra_id_1>", "<extra_id_2>")
_MOST_TEMPLATE_TOKENS = 14
_MOST_EXAMPLES_FOR_T5 = 32
_MOST_WORD_SETS = 10_000


class _Beam(NamedTuple):
    """A template as far as it is written."""

    log_likelihood: float
    tokens: list[int]


def generated_templates(
    model: str, examples: Sequence[Example], task: TrainingTask, words: Sequence[str], count: int
) -> list[str]:
    """T5 fills the gaps on each side of the label word, the likeliest for all examples at once."""
    t5 = load_checkpoint(model, model_folder(model), "AutoModelForSeq2SeqLM", None)
    if _SENTINELS[-1] not in t5.tokenizer.get_vocab():
        raise XaiError(f"{model} cannot fill gaps. Choose a T5 model to write the templates.")
    if task.name == "nli":
        frames = ["{premise} {gap} {hypothesis}"]
    else:
        frames = ["{response} {gap}", "{gap} {response}"]

    encode = Encoder(t5.tokenizer, wrap=True)
    scored_templates = []
    for frame in frames:
        rows = []
        for example in examples[:_MOST_EXAMPLES_FOR_T5]:
            label_word = words[task.class_of(example)]
            gap = PromptPart(f"{_SENTINELS[0]} {label_word}{_SENTINELS[1]}", control=True)
            rows.append(encode((fill(frame, example.response, {"gap": gap}),)).ids)
        with t5.lock, torch.no_grad():
            fillings = _beam_search(t5, rows, 2 * count)
        scored_templates += [(score, frame.replace("{gap}", text)) for score, text in fillings]
    likeliest_first = (template for _, template in sorted(scored_templates, reverse=True))
    return list(dict.fromkeys(likeliest_first))[:count]


def _beam_search(t5: Checkpoint, rows: list[list[int]], width: int) -> list[tuple[float, str]]:
    """Texts for the gap, each with its mean log-likelihood over the rows."""
    tokenizer = t5.tokenizer
    model = t5.model
    start, middle, end = tokenizer.convert_tokens_to_ids(list(_SENTINELS))
    batch = tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(t5.device)
    encoded = model.get_encoder()(**batch)
    barred = [*tokenizer.all_special_ids, *range(len(tokenizer), model.config.vocab_size)]

    def next_token_likelihoods(tokens: list[int]) -> Tensor:
        reply = [model.config.decoder_start_token_id, start, *tokens]
        logits = model(
            encoder_outputs=encoded,
            attention_mask=batch["attention_mask"],
            decoder_input_ids=torch.tensor([reply] * len(rows)).to(t5.device),
        ).logits[:, -1]
        likelihoods: Tensor = logits.log_softmax(dim=-1).mean(dim=0)
        # No token comes twice running, and the only special one is that which closes this gap.
        closing = end if middle in tokens else middle
        likelihoods[[token for token in (*barred, *tokens[-1:]) if token != closing]] = -torch.inf
        return likelihoods

    beams = [_Beam(0.0, [])]
    finished = []
    for _ in range(_MOST_TEMPLATE_TOKENS):
        extended = []
        for so_far, tokens in beams:
            likelihoods = next_token_likelihoods(tokens)
            if middle in tokens:
                finished.append(_Beam(so_far + float(likelihoods[end]), tokens))
            for token in {*likelihoods.topk(width).indices.tolist(), middle} - {end}:
                extended.append(_Beam(so_far + float(likelihoods[token]), [*tokens, token]))
        beams = sorted(extended, reverse=True)[:width]
        # A beam only gets less likely as it grows, so none can now beat those that are finished.
        if len(finished) >= width:
            last_kept = sorted(finished)[-width]
            if beams[0].log_likelihood < last_kept.log_likelihood:
                break
    return [(score, _as_template(tokenizer, tokens, middle)) for score, tokens in finished]


def _as_template(tokenizer: Any, tokens: list[int], middle: int) -> str:
    label_place = tokens.index(middle)
    before = tokenizer.decode(tokens[:label_place]).strip()
    after = tokenizer.decode(tokens[label_place + 1 :]).strip()
    space = " " if after[:1].isalnum() else ""
    return f"{before} {{mask}}{space}{after}".strip()


def searched_words(
    scorer: ClozeScorer, examples: Sequence[Example], task: TrainingTask, count: int
) -> list[ClozePrompt]:
    """Each class's likeliest words in the gap, in the sets that fit the examples best untuned."""
    with torch.no_grad():
        logits = [scorer.gap_logits([scorer.encode(example.response)[0]]) for example in examples]
        likelihoods = torch.cat(logits).log_softmax(dim=1).cpu()
    shares = torch.tensor([task.shares(example).tolist() for example in examples])
    class_count = len(task.classes)
    per_class = max(class_count, int(_MOST_WORD_SETS ** (1 / class_count)))

    words: dict[int, str] = {}
    shortlists = []
    # A class that no example has still gets a shortlist, from all the examples alike.
    for weights in shares.T + 1e-6:
        shortlist: list[int] = []
        for token in (weights @ likelihoods).argsort(descending=True).tolist():
            if word := scorer.whole_word(token):
                words[token] = word
                shortlist.append(token)
            if len(shortlist) == per_class:
                break
        shortlists.append(shortlist)

    word_sets = torch.tensor(
        [tokens for tokens in product(*shortlists) if len(set(tokens)) == class_count]
    )
    fits = (likelihoods[:, word_sets].log_softmax(dim=2) * shares[:, None]).sum(dim=(0, 2))
    best_sets = word_sets[fits.argsort(descending=True, stable=True)[:count]].tolist()
    return [
        ClozePrompt(scorer.template, tuple(words[token] for token in tokens))
        for tokens in best_sets
    ]
