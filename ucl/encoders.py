"""Pretrained models that turn pictures or texts into vectors. Each vector is kept on disk, under its content."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ucl._numerics.arrays import FloatArray
from ucl._runtime.environment import checkpoint, environment
from ucl.paths import cache_directory

PICTURES, TEXTS, AUTO = "pictures", "texts", "auto"
DEFAULTS = {PICTURES: "facebook/dinov2-small", TEXTS: "sentence-transformers/all-MiniLM-L6-v2"}
VARIABLE = "UCL_ENCODER"
"""It names the encoder that a dashboard offers for uploads."""
_SIGNS = {PICTURES: ("num_channels", "vision_config"), TEXTS: ("vocab_size", "text_config")}
_BATCH, _MOST_TOKENS = 16, 512


class EncoderError(ValueError):
    pass


@dataclass(frozen=True)
class Encoder:
    name: str
    """A model's name on Hugging Face, or its folder."""
    kind: str

    def encode(
        self, keys: Sequence[Any], content_of: Callable[[Any], bytes], decode: Callable[[bytes], Any]
    ) -> FloatArray:
        """Return a vector of unit length for each key's content. It is NaN where `decode` gives None."""
        digests = [hashlib.sha256(content_of(key)).digest() for key in keys]
        (folder := cache_directory() / "vectors").mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / f"{self._fingerprint()}.sqlite", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
            query = "SELECT digest, vector FROM vectors WHERE digest = ?"
            found = dict(row for digest in set(digests) for row in store.execute(query, (digest,)))
            missing = list(
                {digest: key for digest, key in zip(digests, keys, strict=True) if digest not in found}.items()
            )
            embed, is_watched = None, environment().observer is not None
            for start in tqdm(
                range(0, len(missing), _BATCH), "encoding", unit_scale=_BATCH, delay=2, disable=is_watched
            ):
                checkpoint(f"encoding {self.kind}", start / len(missing))
                batch = {digest: decode(content_of(key)) for digest, key in missing[start : start + _BATCH]}
                if batch := {digest: item for digest, item in batch.items() if item is not None}:
                    embed = embed or self._load()
                    made = dict(zip(batch, map(np.ndarray.tobytes, embed(list(batch.values()))), strict=True))
                    with store:  # each batch is committed, so a run that is stopped loses nothing
                        store.executemany("REPLACE INTO vectors VALUES (?, ?)", made.items())
                    found |= made
        gap = np.full(len(next(iter(found.values()), b"")) // 4, np.nan)
        return np.array([np.frombuffer(found[each], np.float32) if each in found else gap for each in digests], float)

    def _fingerprint(self) -> str:
        """A model in a folder may be trained further, so its files count too."""
        files = [(file.name, file.stat().st_mtime_ns) for file in sorted(Path(self.name).resolve().glob("*"))]
        return hashlib.sha256(repr((self.name, self.kind, files)).encode()).hexdigest()[:32]

    def _load(self) -> Callable[[list[Any]], np.ndarray]:
        with _using(self.name) as transformers:
            import torch

            model = transformers.AutoModel.from_pretrained(self.name, trust_remote_code=False, dtype=torch.float32)
            model = getattr(model, "vision_model" if self.kind == PICTURES else "text_model", model)
            model = model.to("cuda" if torch.cuda.is_available() else "cpu")
            loader = transformers.AutoImageProcessor if self.kind == PICTURES else transformers.AutoTokenizer
            prepare = loader.from_pretrained(self.name, trust_remote_code=False)
        has_class_token = any(name.endswith(("cls_token", "class_embedding")) for name in model.state_dict())
        longest = min(getattr(prepare, "model_max_length", _MOST_TOKENS), _MOST_TOKENS)
        options = {} if self.kind == PICTURES else {"padding": True, "truncation": True, "max_length": longest}

        def embed(items: list[Any]) -> np.ndarray:
            with _using(self.name), torch.inference_mode():
                inputs = prepare(items, return_tensors="pt", **options).to(model.device)
                states = model(**inputs).last_hidden_state
                states = states.flatten(2).mT if states.ndim == 4 else states  # a convolutional net gives a grid
                states = states * inputs["attention_mask"][..., None] if self.kind == TEXTS else states
                return torch.nn.functional.normalize(states[:, 0] if has_class_token else states.sum(1)).cpu().numpy()

        return embed


def encoders_named(name: str) -> list[Encoder]:
    """Return an encoder for each kind of content that a model takes, with pictures first."""
    if name == AUTO:
        return [Encoder(model, kind) for kind, model in DEFAULTS.items()]
    with _using(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    return [Encoder(name, kind) for kind, signs in _SIGNS.items() if any(hasattr(config, sign) for sign in signs)]


def require_extra() -> None:
    if not (find_spec("transformers") and find_spec("torch")):
        raise EncoderError('An encoder needs an extra. In the project\'s folder, run: pip install ".[encoders]"')


@contextmanager
def _using(name: str) -> Iterator[Any]:
    require_extra()
    import transformers

    try:
        yield transformers
    except (OSError, ValueError, ImportError, TypeError, AttributeError) as error:
        problem = f"The encoder {name!r} can't be used ({str(error).strip().splitlines()[0][:200]})."
        raise EncoderError(f"{problem} Give the name or the folder of a model for pictures or texts.") from error
