"""T5's first decoding step, without projecting every token of the prompt to keys and values.

With one query, q·(Kx) = (Kᵀq)·x and the mix of Vx is V of the mix of x. So the projections move
from each token to the query, which saves a seventh of the whole model's arithmetic.
"""

from typing import Any

import torch
from torch import Tensor


def first_logits(model: Any, encoded: Tensor, mask: Tensor, tokens: list[int]) -> Tensor:
    """[prompts, tokens]"""
    config, decoder = model.config, model.get_decoder()
    start = torch.full_like(mask[:, :1], config.decoder_start_token_id)
    state, padding = decoder.embed_tokens(start)[:, 0], (mask == 0)[:, None]
    by_head = (config.num_heads, config.d_kv, config.d_model)
    for block in decoder.block:
        own, cross, feed_forward = block.layer
        # The only token attends wholly to itself.
        state = state + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(state)))
        attention = cross.EncDecAttention
        query = attention.q(cross.layer_norm(state)).unflatten(1, by_head[:2])
        sought = torch.einsum("bhk,hkd->bhd", query, attention.k.weight.view(by_head))
        shares = (sought @ encoded.mT).masked_fill(padding, -torch.inf).softmax(dim=-1)
        values = torch.einsum("bhd,hkd->bhk", shares @ encoded, attention.v.weight.view(by_head))
        state = feed_forward(state + attention.o(values.flatten(1)))
    scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1
    return torch.as_tensor(scale * decoder.final_layer_norm(state) @ model.lm_head.weight[tokens].T)
