"""A frozen encoder, known by its files. It is loaded only if something of it is not kept yet."""

import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn

from models.training.cache import RunCache, code_digest, digest
from models.training.networks.encoders import load_encoder
from models.training.networks.export import export_encoder
from resources.digests import file_digest
from resources.held_files import patiently

_WEIGHTS = (".safetensors", ".bin", ".pth", ".tar")  # what timm and transformers read


class Pretrained:
    def __init__(self, role: str, source: str, kept: RunCache) -> None:
        self._role, self._source, self._kept = role, source, kept
        self._network: nn.Module | None = None
        self._device: torch.device | str = "cpu"
        self._loading = threading.Lock()
        if folder := self._folder():
            self._source = str(folder)  # and not whatever the hub may hold under that name by now
        else:
            self.network()  # which fetches the files, or says why it cannot
            folder = self._folder()
        # By content: a folder of weights may be filled anew under its old name.
        self.key = _files_digest(folder) or digest(
            *(it.detach().numpy() for it in self.network().parameters())
        )

    def network(self, on: torch.device | str = "cpu") -> nn.Module:
        with self._loading:
            if self._network is None:
                # Building it draws random numbers, and a fit must not depend on when that happens.
                with torch.random.fork_rng(devices=[]):
                    self._network = load_encoder(self._role, self._source)
            if on != self._device:
                self._network, self._device = self._network.to(on), on
            return self._network

    def leave_gpu(self) -> None:
        if self._network is not None:
            self.network()

    def vocabulary(self) -> dict[str, int]:
        data = self._once("vocabulary", lambda: msgspec.json.encode(self.network().vocabulary))
        return msgspec.json.decode(data)

    def export(self, shown: Tensor, path: Path) -> None:
        def exported() -> bytes:
            export_encoder(self.network(), shown, path)
            return patiently(path.read_bytes)

        patiently(path.write_bytes, self._once("onnx", exported))

    def _once(self, name: str, make: Callable[[], bytes]) -> bytes:
        key = digest(name, self.key, code_digest())
        if (data := self._kept.get(key)) is None:
            self._kept.put(key, data := make())
        return data

    def _folder(self) -> Path | None:
        """Where its files lie, if they are all on this machine."""
        folder = Path(self._source)
        try:
            if not folder.is_dir():
                config = try_to_load_from_cache(self._source, "config.json")
                if not isinstance(config, str):
                    return None
                folder = Path(config).parent
            files = _files(folder)
        except (OSError, ValueError):  # loading will give the cause
            return None
        has_words = self._role != "bert" or any(it.name in ("vocab.txt", "tokenizer.json") for it in files)
        return folder if has_words and any(file.suffix in _WEIGHTS for file in files) else None


def _files_digest(folder: Path | None) -> str | None:
    try:
        return digest(*map(file_digest, _files(folder))) if folder else None
    except OSError:  # if the encoder needs that file, loading it will give the cause
        return None


def _files(folder: Path) -> list[Path]:
    return sorted(it for it in folder.iterdir() if it.suffix in (".json", ".txt", *_WEIGHTS) and it.is_file())
