"""A trained learner, and the file that holds it."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import MEGABYTE, InputError, PathLike, check_version, input_errors, path_of
from ...core.models import FailsFast
from ...core.writing import checked_output_path, written_whole
from ..config import LEARNER_SUFFIX
from .agent import LearnerAgent
from .commands import BLANK, Template, Templates
from .network import WIDTH, Network

FORMAT_VERSION = 1
"""It rises when the file's layout changes, and also when the meaning of a feature does."""
MAX_BYTES = 2000 * MEGABYTE
_FORMAT = "afield learner"
_ARRAYS = {"header", "weights", "squared_gradients"}


class Training(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What one teacher has shown a learner of one split of one world."""

    world: str
    split: str
    teacher: str
    is_test: bool
    """Whether the split is one for testing."""
    episodes: Annotated[int, Field(ge=0)]


class _Header(FailsFast, BaseModel, extra="forbid"):
    """All of a learner's file that is not numbers."""

    format: str = _FORMAT
    version: int = FORMAT_VERSION
    training: list[Training]
    templates: list[Template]
    features: list[str]


class Learner:
    """What `afield.train` returns. Give it to `afield.run` or `afield.evaluate` as the agent, or `save` it.

    A new one has learned nothing, and plays at random.

    Attributes:
        training: What taught it: each record has a `world`, a `split`, a `teacher` and a count of `episodes`.
    """

    def __init__(self) -> None:
        self.network = Network.untrained()
        self.templates = Templates([])
        self.training: list[Training] = []

    def __call__(self) -> LearnerAgent:
        """Make an agent for one episode.

        Returns:
            An agent with `reset` and `act`, for the text view.
        """
        return LearnerAgent(self.network, self.templates)

    @property
    def episodes(self) -> int:
        """How many of its teachers' episodes it has learned from."""
        return sum(training.episodes for training in self.training)

    @property
    def digest(self) -> str:
        """A hash of all that its file would hold."""
        return hashlib.sha256(self._header() + self.network.weights.tobytes()).hexdigest()

    def _header(self) -> bytes:
        templates = list(self.templates.by_key.values())
        header = _Header(training=self.training, templates=templates, features=list(self.network.row_of))
        return json.dumps(header.model_dump()).encode()

    def record(self, added: list[Training]) -> None:
        """Add to `training`.

        Args:
            added: What it has just been taught.
        """
        episodes: Counter[Training] = Counter()
        for training in (*self.training, *added):
            episodes[training.model_copy(update={"episodes": 0})] += training.episodes
        self.training = [source.model_copy(update={"episodes": count}) for source, count in episodes.items()]

    def save(self, path: PathLike) -> None:
        """Write the learner to a file, which `--agent` and `afield.load_learner` read.

        Args:
            path: A name that ends in ".npz". An earlier learner's file is replaced.

        Raises:
            InputError: If the name ends otherwise, or some other file has it.
        """
        with written_whole(checked_learner_path(path)) as file, input_errors(path):
            np.savez(
                file.buffer,
                header=np.frombuffer(self._header(), np.uint8),
                weights=self.network.weights,
                squared_gradients=self.network.squared_gradients,
            )


def checked_learner_path(path: PathLike) -> Path:
    """Return where a learner may be saved. Raises `InputError` for a wrong suffix, or for another's file."""
    if path_of(path).suffix.lower() != LEARNER_SUFFIX:
        raise InputError(f"{path}: the name of a learner's file must end in {LEARNER_SUFFIX}")
    return checked_output_path(path_of(path), "a learner", lambda old: bool(load_learner(old)))


def load_learner(path: PathLike) -> Learner:
    """Read a file that `afield train` or `Learner.save` wrote. It holds numbers and JSON, and no code.

    Args:
        path: The file.

    Returns:
        The learner, which can be played or trained further.

    Raises:
        InputError: If the file is not a learner's, is damaged, or is of a later version.
    """
    with input_errors(path):
        try:
            return _read(path_of(path))
        except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError):
            raise InputError("it is not a learner that `afield train` wrote, or it is damaged") from None


def _read(path: Path) -> Learner:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise InputError(f"it holds more than {MAX_BYTES // MEGABYTE:,} MB")
        # numpy trusts an array's type and shape before it has read as far as the checksum.
        if "header.npy" not in archive.namelist() or archive.testzip():
            raise zipfile.BadZipFile
    with np.load(path, allow_pickle=False) as arrays:
        fields = json.loads(arrays["header"].tobytes())
        if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
            raise zipfile.BadZipFile
        check_version(fields.get("version"), FORMAT_VERSION)
        if set(arrays) != _ARRAYS:
            raise zipfile.BadZipFile
        header = _Header.model_validate(fields)
        weights = np.ascontiguousarray(arrays["weights"], np.float32)
        squared_gradients = np.ascontiguousarray(arrays["squared_gradients"], np.float32)

    # The kernels check no bounds, so they trust only this.
    rows = len(header.features)
    if not (rows and weights.shape == (rows, WIDTH) and squared_gradients.shape == (rows,)):
        raise InputError("its weights do not fit its features")
    if len(set(header.features)) != rows:
        raise InputError("it has a feature twice")
    if not (np.isfinite(weights).all() and (squared_gradients >= 0).all()):
        raise InputError("some of its weights are not valid numbers")
    if any(template.text.count(BLANK) != len(template.values) for template in header.templates):
        raise InputError("a template's values do not fit its blanks")

    learner = Learner()
    learner.network = Network(header.features, weights, squared_gradients)
    learner.templates = Templates(header.templates)
    learner.training = header.training
    return learner


class LearnerFile:
    """Makes agents from a learner's file, as the file was when this object was made.

    It is small enough to send to workers with each job. Each process reads the file once.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = path_of(path).absolute()
        self.digest = _digest_of(self.path)

    @property
    def learner(self) -> Learner:
        """The learner in the file. Raises `InputError` if the file has changed."""
        return _loaded(self.path, self.digest)

    @property
    def training(self) -> list[Training]:
        """What taught the learner."""
        return self.learner.training

    def __call__(self) -> LearnerAgent:
        """Make an agent for one episode."""
        return self.learner()


def _digest_of(path: Path) -> str:
    with input_errors(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=8)
def _loaded(path: Path, digest: str) -> Learner:
    learner = load_learner(path)
    if _digest_of(path) != digest:
        raise InputError(f"{path}: the file has changed since the run began")
    return learner
