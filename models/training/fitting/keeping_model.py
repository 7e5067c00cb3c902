"""The station's model, for the visits that a run scores without learning from them."""

from collections.abc import Sequence
from pathlib import Path

from models.risk.model_input import Rows
from models.risk.pack import Input
from models.risk.photo.model import PhotoModel
from models.training.cache import RunCache, digest, load_arrays, save_arrays
from models.training.work import Work
from resources.digests import file_digest


class KeepingModel(PhotoModel):
    """It keeps its encoders' answers, which are the same in every pack on those frozen encoders."""

    def __init__(self, folder: Path, factors: Sequence[Input], cache: RunCache) -> None:
        super().__init__(folder, factors)
        self._kept = Work.of(cache).kept
        self._digests = {file: file_digest(folder / file) for file in set(self.spec.encoders.values())}

    def _tokens(self, file: str, shown: Rows) -> Rows:
        key = digest("station tokens", self._digests[file], shown)
        if found := load_arrays(self._kept, key):
            return found["tokens"]
        tokens = super()._tokens(file, shown)
        save_arrays(self._kept, key, {"tokens": tokens})
        return tokens
