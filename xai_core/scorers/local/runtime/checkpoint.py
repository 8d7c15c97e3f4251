"""A model and its tokenizer in memory, shared by every scorer that uses them."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
import transformers

from xai_core.base.errors import XaiError
from xai_core.scorers.local import fast
from xai_core.scorers.local.fast.packing import can_pack, pack
from xai_core.scorers.memory import make_room

# T5's positions are relative, so only memory bounds it.
_RELATIVE_POSITION_LIMIT = 2048
_UNDECLARED = 10**6
_TURNING = re.compile(r".*(window|window_size|attention_chunk_size)|original_max_position.*")

_loaded: "WeakValueDictionary[tuple[object, ...], Checkpoint]" = WeakValueDictionary()
_loading = threading.Lock()


@dataclass(eq=False)
class Checkpoint:
    """A loaded model and its tokenizer, and what its settings say of its limits."""

    model: Any
    tokenizer: Any
    folder: Path
    revision: str
    # Whether its scorers may take the paths in fast/.
    is_fast: bool = False
    # Held for every use of the model or tokenizer: hooks and attention settings are shared state.
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def device(self) -> torch.device:
        return torch.device(self.model.device)

    @property
    def text_config(self) -> Any:
        """A model with a vision tower keeps its language settings apart."""
        return getattr(self.model.config, "text_config", None) or self.model.config

    @cached_property
    def turning_points(self) -> list[int]:
        """Lengths past which its settings say that it works otherwise: windows of attention, and
        a switch in how positions are scaled.
        """
        settings = self.text_config.to_dict()
        settings |= settings.get("rope_parameters") or {}
        return sorted(
            {
                length
                for name, length in settings.items()
                if _TURNING.fullmatch(name) and type(length) is int and length > 0
            }
        )

    @property
    def declared_context(self) -> int:
        """The most tokens that it was trained on. A sentence encoder may take more, less well."""
        file = self.folder / "sentence_bert_config.json"
        trained_on = json.loads(file.read_bytes()).get("max_seq_length") if file.is_file() else None
        return min(self._positions, trained_on or self._positions)

    @property
    def _positions(self) -> int:
        positions = getattr(self.text_config, "max_position_embeddings", None) or _UNDECLARED
        if "roberta" in self.model.config.model_type:
            positions -= 2  # its first two positions are reserved
        return int(min(positions, self.tokenizer.model_max_length))

    @property
    def context(self) -> int:
        config = self.model.config
        if hasattr(config, "relative_attention_num_buckets") and config.is_encoder_decoder:
            return _RELATIVE_POSITION_LIMIT
        return self._positions


def load_checkpoint(name: str, folder: Path, auto_class: str, device: str | None) -> Checkpoint:
    revision = _revision(folder)
    device = device or _best_device()
    is_fast = fast.is_on()
    key = (str(folder.resolve()), revision, auto_class, device, is_fast)
    with _loading:
        if (checkpoint := _loaded.get(key)) is None:
            make_room(_held_bytes(), folder)
            parts = _read(name, folder, auto_class, device)
            checkpoint = Checkpoint(*parts, folder, revision, is_fast)
            _loaded[key] = checkpoint
            if is_fast and can_pack(checkpoint.model):
                pack(checkpoint.model)
        return checkpoint


def private_checkpoint(
    name: str, folder: Path, auto_class: str, new_classes: Sequence[str] = ()
) -> Checkpoint:
    """A copy to train. With `new_classes`, its head for them starts at random."""
    parts = _read(name, folder, auto_class, _best_device(), new_classes)
    return Checkpoint(*parts, folder, _revision(folder))


def _held_bytes() -> int:
    return sum(
        held.model.get_memory_footprint() * (2 if held.is_fast and can_pack(held.model) else 1)
        for held in _loaded.values()
    )


def _best_device() -> str:
    """A Mac's GPU is untested, so it is used only where it is asked for."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def _revision(folder: Path) -> str:
    if folder.parent.name == "snapshots":
        return folder.name
    files = sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.iterdir())
    return "folder-" + hashlib.sha256(repr(files).encode()).hexdigest()[:12]


def _read(
    name: str, folder: Path, auto_class: str, device: str, new_classes: Sequence[str] = ()
) -> tuple[Any, Any]:
    new_head = {
        "id2label": dict(enumerate(new_classes)),
        "label2id": {label: number for number, label in enumerate(new_classes)},
        "problem_type": "single_label_classification",
        "ignore_mismatched_sizes": True,
    }
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    tokenizer = _tokenizer(name, folder)
    try:
        model, report = getattr(library, auto_class).from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            **(new_head if new_classes else {}),
        )
        model = model.to(device).eval().requires_grad_(False)
    except Exception as error:
        cause = str(error).strip().split("\n")[0][:200]
        raise XaiError(
            f"{name} could not be loaded as this kind of model ({cause}). Check the kind and the "
            "device, or fetch the model again. Models that need their own code are not run."
        ) from error
    # Transformers fills missing weights at random, which would give scores that mean nothing.
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
    if missing and not new_classes:
        raise XaiError(
            f"{name} has no trained weights for this kind of scorer (it lacks {missing[0]}). "
            "Choose another kind, or a model that was fine-tuned for it."
        )
    return model, tokenizer


def _tokenizer(name: str, folder: Path) -> Any:
    only_pieces = any(folder.glob("*.model")) and not (folder / "tokenizer.json").is_file()
    if only_pieces and not find_spec("sentencepiece"):
        raise XaiError(
            f"{name}'s tokenizer needs a package that is not installed. Run: pip install "
            "sentencepiece protobuf"
        )
    lacking = "Save its tokenizer in the same folder, with tokenizer.save_pretrained()."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:
        cause = str(error).strip().split("\n")[0][:200]
        raise XaiError(
            f"{name} has no tokenizer that can be loaded ({cause}). {lacking}"
        ) from error
    # Given no files, Transformers makes one that reads every word as unknown.
    ids = tokenizer("the and of 1", add_special_tokens=False)["input_ids"]
    if len(set(ids) - set(tokenizer.all_special_ids)) < 2:
        raise XaiError(f"{name} has no tokenizer files, so it can read no word. {lacking}")
    if not tokenizer.is_fast:
        raise XaiError(f"{name}'s tokenizer cannot locate its tokens. Use one with tokenizer.json.")
    return tokenizer
