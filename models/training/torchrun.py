"""Several processes on one run, as `torchrun` starts them."""

import os
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from datetime import timedelta
from io import StringIO

import msgspec
import numpy as np
import torch
from torch import distributed

from models.training.cache import Arrays, as_bytes, digest, from_bytes
from models.training.work import Dismissed, Team
from resources.error_log import report_error
from resources.language import Text, UserError, text
from resources.sealing import seal, unseal

_PATIENCE = timedelta(days=30)  # a process waits while another fine-tunes; one that dies closes its socket
_LOST = text("The training processes lost touch with each other. The same command goes on from here.")
_DIFFERENT = text(
    "The training processes differ in their table, photos, options, pretrained weights or version of "
    "Wangzhen. Give every machine the same."
)


class _Ended(UserError):
    """Every process that can still hear knows of it."""


class Processes(Team):
    """They only ever exchange bytes, all with all, so that any exchange can carry a failure instead.

    Results are sealed under a digest of all that the processes have agreed on, which begins with the
    cohort. So they can be neither read nor altered without the table and its photos.
    """

    def __init__(self) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._secret = ""
        # Torch's own modules keep the default group alive, and its threads could abort the process's exit.
        self._group = distributed.new_group(timeout=_PATIENCE)

    def close(self) -> None:
        del self._group
        distributed.destroy_process_group()

    def agree(self, *parts: object) -> None:
        if self.size > 1:
            self._secret = digest(self._secret, *parts)
            if len(set(self._exchange(digest("agreed", self._secret).encode()))) > 1:
                raise _Ended(_DIFFERENT)

    def merged(self, own: Mapping[str, Arrays]) -> Mapping[str, Arrays]:
        if self.size == 1:
            return own
        assert self._secret, "nothing is sent before the processes have agreed on a cohort"
        key, merged = bytes.fromhex(self._secret), dict[str, Arrays]()
        sent = msgspec.msgpack.encode({name: as_bytes(arrays) for name, arrays in own.items()})
        for sealed in self._exchange(seal(key, sent)):
            if (data := unseal(key, sealed)) is None:
                raise UserError(_LOST)
            merged |= {name: dict(from_bytes(each)) for name, each in msgspec.msgpack.decode(data).items()}
        return merged

    def from_first(self, data: bytes) -> bytes:
        if not _on_one_machine():
            raise UserError(text("Records are trained on by the processes of one machine only."))
        return self._exchange(b"" if self.rank else data)[0]

    def dismiss(self) -> None:
        if self.size > 1:
            self._exchange(b"")  # so that a failure since the last exchange is heard now
            self.size = 1
            if self.rank:
                self.finish()
                raise Dismissed

    def finish(self) -> None:
        self._exchange(b"")

    def fail(self, message: Text) -> None:
        self._exchange(msgspec.json.encode(message), failed=True)

    def _exchange(self, data: bytes, failed: bool = False) -> list[bytes]:
        try:
            heads = [head.tolist() for head in self._gathered(torch.tensor([len(data), failed]))]
            padded = np.frombuffer(bytearray(data.ljust(1 + max(size for size, _ in heads))), np.uint8)
            bodies = self._gathered(torch.from_numpy(padded))
        except RuntimeError:
            raise _Ended(_LOST) from None
        heard = [body[:size].numpy().tobytes() for body, (size, _) in zip(bodies, heads, strict=True)]
        for rank, (_, has_failed) in enumerate(heads):
            if has_failed:
                cause = msgspec.json.decode(heard[rank], type=Text)
                raise _Ended(text("Process {rank}: {cause}", rank=rank, cause=cause) if rank else cause)
        return heard

    def _gathered(self, own: torch.Tensor) -> list[torch.Tensor]:
        everyone = [torch.empty_like(own) for _ in range(distributed.get_world_size())]
        distributed.all_gather(everyone, own, self._group)
        return everyone


@contextmanager
def joined() -> Iterator[Team]:
    """Only the first process prints. A failure in any is raised once on each machine.

    The other processes end without an error, or torchrun would stop that one before it has told the cause.
    """
    _connect()
    team = Processes()
    try:
        with _silenced(team.rank > 0), _failing_together(team):
            with suppress(Dismissed):
                yield team
            if not team.rank:
                team.finish()
    except _Ended:
        if os.environ["LOCAL_RANK"] == "0":
            raise
    finally:
        team.close()


@contextmanager
def _failing_together(team: Processes) -> Iterator[None]:
    try:
        yield
    except _Ended:
        raise
    except Exception as error:
        team.fail(report_error(error))


@contextmanager
def _silenced(silent: bool) -> Iterator[None]:
    out, error = (StringIO(), StringIO()) if silent else (sys.stdout, sys.stderr)
    with redirect_stdout(out), redirect_stderr(error):
        yield


def _on_one_machine() -> bool:
    return os.environ["LOCAL_WORLD_SIZE"] == os.environ["WORLD_SIZE"]


def _connect() -> None:
    """Through gloo even with GPUs: the processes exchange finished results, and never gradients."""
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    host, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
    if sys.platform == "linux" and _on_one_machine():
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")  # one machine needs no open port
    hosts = not rank and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
    try:
        # Left to itself, the store would listen on every address of the machine.
        listening = socket.create_server((host, port)).detach() if hosts else None
        store = distributed.TCPStore(host, port, is_master=hosts, master_listen_fd=listening)
        attempt = distributed.PrefixStore(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"), store)
        distributed.init_process_group("gloo", store=attempt, rank=rank, world_size=size, timeout=_PATIENCE)
    except (OSError, RuntimeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise UserError(
            text("The training processes could not reach each other: {cause}", cause=cause)
        ) from None
