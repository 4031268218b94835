"""Turn texts into unit vectors: sentence embeddings where the model can be had, else TF-IDF."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_CHARS = 2_000  # The start of a prompt says what it is about.
_MAX_TOKENS = 128
_BATCH = 16
_STEM_CHARS = 6

_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Chinese.
_UNSPACED_RUN = re.compile(rf"[{_UNSPACED}]+")
_WORD = re.compile(rf"(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963]){{2,}}")  # Devanagari's vowel signs are not \w.

Method = Literal["embeddings", "tfidf"]
logger = logging.getLogger(__name__)


class EmbeddingsUnavailable(RuntimeError):
    """The `embeddings` extra is not installed, or the model could not be loaded."""


def choose_method(texts: Sequence[str], use_embeddings: bool | None) -> Method:
    """True insists on embeddings, False never loads the model, and None uses it where it is possible and helps."""
    if use_embeddings is False or (use_embeddings is None and not _mostly_latin(texts)):
        return "tfidf"
    try:
        _load_model()
    except EmbeddingsUnavailable as error:
        if use_embeddings:
            raise
        logger.info("Finding topics by TF-IDF. %s", error)
        return "tfidf"
    return "embeddings"


def embed(texts: Sequence[str]) -> np.ndarray:
    """Return one unit row for each text: the mean of its tokens' vectors, as the model was trained."""
    tokenizer, session = _load_model()
    vectors = np.zeros((len(texts), session.get_outputs()[0].shape[-1]), dtype=np.float32)
    order = np.argsort([len(text) for text in texts], kind="stable")  # Like lengths need little padding.
    for start in range(0, len(texts), _BATCH):
        rows = order[start : start + _BATCH]
        batch = tokenizer.encode_batch([texts[row].encode(errors="replace").decode() for row in rows])
        ids = np.array([item.ids for item in batch], dtype=np.int64)
        mask = np.array([item.attention_mask for item in batch], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, inputs)[0]
        vectors[rows] = np.einsum("btd,bt->bd", tokens, mask)
    return normalize(vectors)


def tfidf(texts: Sequence[str]) -> Any:
    """Return a sparse matrix of unit rows, over the terms that two or more texts share. It may have no columns."""
    try:
        return TfidfVectorizer(analyzer=stems, min_df=2, max_features=30_000, sublinear_tf=True).fit_transform(texts)
    except ValueError:  # No term is shared.
        return np.zeros((len(texts), 0))


def words(text: str) -> list[str]:
    """Split text into lower-case content words. Scripts without spaces give overlapping pairs of characters."""
    found = [word for word in _WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS]
    for run in _UNSPACED_RUN.findall(text):
        starts = range(max(1, len(run) - 1))
        found.extend(run[start : start + 2] for start in starts)
    return found


def stems(text: str) -> list[str]:
    return [word.removesuffix("s")[:_STEM_CHARS] for word in words(text)]


def _mostly_latin(texts: Sequence[str]) -> bool:
    """The model was trained on English, and does not know most characters of other scripts."""
    return 2 * sum(_starts_in_latin(text) for text in texts) > len(texts)


def _starts_in_latin(text: str) -> bool:
    start = text[:100]
    latin = sum(char < "\u0250" for char in start)
    return 2 * latin > len(start)


@cache
def _load_model() -> tuple[Any, Any]:
    try:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Leave the other cores to the people who are voting.
        session = onnxruntime.InferenceSession(_fetch("onnx/model.onnx"), options, providers=["CPUExecutionProvider"])
    except ImportError as error:
        raise EmbeddingsUnavailable("Sentence embeddings need Palate's `embeddings` extra.") from error
    except Exception as error:  # The hub, its HTTP client and the runtime share no narrower class.
        raise EmbeddingsUnavailable(f"The model {MODEL} could not be loaded: {error}") from error
    tokenizer.enable_truncation(max_length=_MAX_TOKENS)
    tokenizer.enable_padding()
    return tokenizer, session


def _fetch(filename: str) -> str:
    """Prefer the copy on disk, so that only the first use needs the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, filename)
    return cached if isinstance(cached, str) else hf_hub_download(MODEL, filename)
