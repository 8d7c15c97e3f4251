"""Tiny models with random weights, and tokenizers with the real ones' habits. No network."""

import string
from functools import partial

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

WORDS = (
    "yes no cannot story list general the a and i she he it was so to of listened upset "
    "apologised replaced followed up great terrible maybe speaker response answer score label"
).split()
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
LETTERS = [c for c in string.printable if not c.isspace() and c != "{"]


def unigram_tokenizer():
    pieces = [("<pad>", 0), ("</s>", 0), ("<unk>", 0), ("▁", -3)]
    pieces += [(f"▁{word}", -2) for word in WORDS] + [(letter, -5) for letter in LETTERS]
    core = Tokenizer(models.Unigram(pieces, unk_id=2))
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    core.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
        model_max_length=512,
    )


def byte_tokenizer(chat=True):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Digits(individual_digits=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False),
        ]
    )
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([" " + " ".join(WORDS)], trainer)
    tokenizer = tf.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|im_end|>")
    tokenizer.chat_template = CHAT_TEMPLATE if chat else None
    return tokenizer


def wordpiece_tokenizer():
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    tokens += [prefix + letter for letter in LETTERS for prefix in ("", "##")]
    return tf.BertTokenizer(vocab={token: i for i, token in enumerate(dict.fromkeys(tokens))})


def t5():
    tokenizer = unigram_tokenizer()
    config = tf.T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_kv=8,
        d_ff=48,
        num_layers=2,
        num_heads=2,
        decoder_start_token_id=0,
    )
    return tf.T5ForConditionalGeneration(config), tokenizer


SMALL = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
}


def llama():
    tokenizer = byte_tokenizer()
    config = tf.LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=1024, **SMALL)
    return tf.LlamaForCausalLM(config), tokenizer


def bloom():
    """Its positions come from the mask, so it cannot run a prefix tree."""
    tokenizer = byte_tokenizer(chat=False)
    config = tf.BloomConfig(
        vocab_size=len(tokenizer), hidden_size=32, n_layer=2, n_head=2, initializer_range=0.2
    )
    return tf.BloomForCausalLM(config), tokenizer


def windowed(family, window):
    """Each works otherwise past `window` tokens."""
    tokenizer = byte_tokenizer()
    sizes = SMALL | {"vocab_size": len(tokenizer), "max_position_embeddings": 1024}
    if family == "gpt-neo":
        layers = {"attention_types": [[["global", "local"], 1]], "num_layers": 2}
        del sizes["num_hidden_layers"]
        return tf.GPTNeoForCausalLM(
            tf.GPTNeoConfig(window_size=window, **layers, **sizes)
        ), tokenizer
    if family == "phi-3":
        rope = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8}
        ids = {"pad_token_id": 0, "eos_token_id": 1, "original_max_position_embeddings": window}
        return tf.Phi3ForCausalLM(tf.Phi3Config(rope_parameters=rope, **ids, **sizes)), tokenizer
    text = sizes | {"sliding_window": window, "head_dim": 16, "num_key_value_heads": 1}
    vision = SMALL | {"image_size": 8, "patch_size": 4}
    config = tf.Gemma3Config(text_config=text, vision_config=vision, mm_tokens_per_image=4)
    return tf.Gemma3ForConditionalGeneration(config), tokenizer


def bert(head, labels=("negative", "positive")):
    tokenizer = wordpiece_tokenizer()
    config = tf.BertConfig(vocab_size=len(tokenizer), id2label=dict(enumerate(labels)), **SMALL)
    return head(config), tokenizer


def deberta():
    tokenizer, labels = wordpiece_tokenizer(), {0: "entailment", 1: "not_entailment"}
    positions = {"relative_attention": True, "share_att_key": True, "position_buckets": 16}
    positions |= {"pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm"}
    sizes = SMALL | {
        "vocab_size": len(tokenizer),
        "pooler_hidden_size": 32,
        "initializer_range": 0.5,
    }
    config = tf.DebertaV2Config(id2label=labels, **positions, **sizes)
    return tf.DebertaV2ForSequenceClassification(config), tokenizer


NLI_LABELS = ("contradiction", "neutral", "entailment")
BUILDERS = {
    "t5": t5,
    "llama": llama,
    "bloom": bloom,
    "deberta": deberta,
    **{name: partial(windowed, name, 120) for name in ("gemma-3", "gpt-neo", "phi-3")},
    "classifier": lambda: bert(tf.BertForSequenceClassification),
    "regressor": lambda: bert(tf.BertForSequenceClassification, ("score",)),
    "nli": lambda: bert(tf.BertForSequenceClassification, NLI_LABELS),
    "masked": lambda: bert(tf.BertForMaskedLM),
    "encoder": lambda: bert(tf.BertModel),
}


def save(name, folder):
    torch.manual_seed(0)
    for part in BUILDERS[name]():
        part.save_pretrained(folder)
    return str(folder)
