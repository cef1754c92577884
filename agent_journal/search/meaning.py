"""How near in meaning each entry is to a question, as a small sentence model sees it.

The model's libraries are an extra, and are slow to import. Only a search that needs them does so.
"""

from __future__ import annotations

import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from importlib.util import find_spec

from agent_journal.model.errors import UsageError
from agent_journal.model.wording import one_line
from agent_journal.search import index, words
from agent_journal.session import Session

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_TOKENIZER = ("tokenizer.json",)
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 128  # the start of an entry says what it is about; more ranked no better
_MAX_CHARACTERS = 20 * _MAX_TOKENS
_INSTALL = 'pip install ".[semantic]" in a clone of agent-journal'
_FETCH = "git journal search --fetch-model"
_ADVISED = "search advised a model"


class Meaning:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._configured = session.repo.config("journal.model")
        self.name = self._configured or DEFAULT
        self.was_used = False
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        own = os.path.join(session.repo.root or "", os.path.expanduser(self.name))
        names_a_folder = os.path.isdir(own) or not _NAME.fullmatch(self.name)
        # Unless git config asks for it, no committed folder can stand in for the model.
        self._is_folder = bool(self._configured) and names_a_folder
        downloaded = os.path.join(cache, "agent-journal", "models", self.name)
        self._folder = own if self._is_folder else downloaded

    def fetch(self) -> None:
        from agent_journal.remote.models import download

        if not _has_extra():
            raise UsageError(f"search by meaning needs an extra: {_INSTALL}")
        for alternatives in () if self._is_folder else (_TOKENIZER, _WEIGHTS):
            download(self.name, alternatives, self._folder)
        self._nearness("", [])  # raises if it cannot be used

    def nearness(self, question: str, blobs: list[str]) -> dict[str, float]:
        """The cosine between the question and each entry; none without a model that can tell."""
        # To a model of English, all text in another script means the same.
        if self.name == DEFAULT and not all(map(str.isascii, words.chunks(question))):
            return {}
        try:
            return self._nearness(question, blobs) if self._configured or self._is_there() else {}
        except UsageError as error:
            self._session.warn(f"only words were searched: {error}")
            return {}

    def advise(self) -> None:
        """Say what would help a search that found nothing, once for each clone."""
        if not (self._configured or self._is_there() or self._session.cache.get(_ADVISED)):
            self._session.cache.put(_ADVISED, True)
            steps = _FETCH if _has_extra() else f"{_INSTALL}, and then {_FETCH}"
            self._session.warn(f"to find entries that use other words, run {steps}")

    def _file(self, alternatives: tuple[str, ...]) -> str | None:
        paths = (os.path.join(self._folder, name) for name in alternatives)
        return next(filter(os.path.isfile, paths), None)

    def _is_there(self) -> bool:
        return bool(self._file(_WEIGHTS)) and _has_extra()

    def _nearness(self, question: str, blobs: list[str]) -> dict[str, float]:
        tokenizer, weights = self._file(_TOKENIZER), self._file(_WEIGHTS)
        if not _has_extra():
            raise UsageError(f"the model {self.name} needs an extra: {_INSTALL}")
        if not (tokenizer and weights):
            lack = "lacks tokenizer.json or model.onnx" if self._is_folder else f"needs {_FETCH}"
            raise UsageError(f"the model {self.name} {lack}")
        import numpy

        cache, store = self._session.cache, self._session.current_journal.store
        stamps = [(file.st_size, file.st_mtime_ns) for file in map(os.stat, (tokenizer, weights))]
        keys = {blob: f"vector {stamps} {blob}" for blob in blobs}
        kept = dict(cache.get_many(keys.values()))
        missing = [blob for blob, key in keys.items() if key not in kept]
        try:
            embed = _load(tokenizer, weights)
            asked = embed(question or "?")
            for done, entry in enumerate(store.with_blobs(missing)):
                self._session.progress("reading entries for their meaning", done, len(missing))
                _, title, summary, _ = index.columns(entry.data)
                vector = kept[keys[entry.blob]] = b64encode(embed(f"{title}. {summary}")).decode()
                cache.put(keys[entry.blob], vector)
        except Exception as error:  # those of the two libraries share no base
            raise UsageError(f"the model {self.name} fails: {one_line(str(error), 200)}") from None
        self.was_used = True
        joined = b"".join([asked, *(b64decode(kept[key]) for key in keys.values())])
        vectors = numpy.frombuffer(joined, "int8").reshape(-1, len(asked)).astype("float32")
        vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
        return dict(zip(blobs, (vectors[1:] * vectors[0]).sum(axis=1).tolist(), strict=True))


def _has_extra() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")))


def _load(tokenizer_file: str, weights: str) -> Callable[[str], bytes]:
    """A function from a text to its vector, with one signed byte for each dimension."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the import opens a connection to its maker
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()  # on Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # errors are raised anyway
    model = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    tokenizer, limit = Tokenizer.from_file(tokenizer_file).compile(), Truncation(_MAX_TOKENS)

    # One text at a time: in a batch, a quantized model's answer depends on the other texts.
    def embed(text: str) -> bytes:
        text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        ids = numpy.array([tokenizer.encode(text, padding=None, truncation=limit).ids], "int64")
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = model.run(None, {each.name: given[each.name] for each in model.get_inputs()})[0]
        vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return bytes((vector * 127 / (abs(vector).max() or 1)).round().astype("int8"))

    return embed
