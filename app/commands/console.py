"""Standard output and standard error that may be full, closed, or unable to show a character."""

import codecs
import errno
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

from resources.language import Language, Text, text

# For a console whose code page lacks them, as GBK and cp1252 lack the minus sign.
_ASCII_SIGNS = {
    **{"−": "-", "–": "-", "—": "-", "·": ".", "…": "...", "→": "->", "×": "x", "±": "+/-", "≥": ">="},
    **{"≤": "<=", "²": "2", "°": " deg", "“": '"', "”": '"', "‘": "'", "’": "'", "Δ": "d", "κ": "kappa"},
}


class OutputLost(Exception):
    """Neither an OSError nor a UserError, so that no handler for a file or a row takes it for its own."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message


@contextmanager
def guarded_console() -> Iterator[None]:
    """Losing a result raises `OutputLost`. Losing a line of progress stops nothing."""
    results = _Results(sys.stdout)
    with redirect_stdout(cast(TextIO, results)), redirect_stderr(cast(TextIO, _Stream(sys.stderr))):
        yield
    if results.garbled:
        raise OutputLost(
            text(
                "Standard output is in {encoding}, which lacks some of the result's characters. "
                "Set PYTHONIOENCODING=utf-8.",
                encoding=results.encoding,
            )
        )


def print_error(message: Text, say: Language) -> None:
    """One line on standard error, in English where the console has no Chinese."""
    stream = _Stream(sys.stderr)
    content = say(message) if stream.can_encode(say("Cancel")) else str(message)
    stream.write(" ".join(content.splitlines()) + "\n")


class _Stream:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.encoding: str = getattr(stream, "encoding", None) or "utf-8"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, content: str) -> int:
        try:
            if self._stream is None:
                raise OSError(errno.EBADF, os.strerror(errno.EBADF))
            self._stream.write(content if self.can_encode(content) else self._encodable(content))
            self._stream.flush()
        except OSError as error:
            self._abandon()
            self._failed(error)
        return len(content)

    def flush(self) -> None:
        """Nothing is left to do: every write is flushed."""

    def can_encode(self, content: str) -> bool:
        """A file's name that is not valid text goes out as its own bytes, if the stream allows that."""
        errors = "surrogateescape" if getattr(self._stream, "errors", "") == "surrogateescape" else "strict"
        try:
            content.encode(self.encoding, errors)
        except UnicodeEncodeError:
            return False
        return True

    def _encodable(self, content: str) -> str:
        return "".join(each if self.can_encode(each) else self._substitute(each) for each in content)

    def _substitute(self, character: str) -> str:
        return _ASCII_SIGNS.get(character) or ascii(character)[1:-1]

    def _abandon(self) -> None:
        """Otherwise Python would flush the buffer again as it exits, and print its own error."""
        if self._stream:
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())

    def _failed(self, error: OSError) -> None:
        pass


class _Results(_Stream):
    garbled = False

    def write(self, content: str) -> int:
        """A program that reads JSON expects UTF-8, so in any other encoding it is written as ASCII."""
        is_plain = content.isascii() or (self._is_utf8 and self.can_encode(content))
        if content.startswith("{") and not is_plain:
            with suppress(ValueError):  # JSON has escapes of its own, so nothing of it is lost
                super().write(json.dumps(json.loads(content)) + "\n" * content.endswith("\n"))
                return len(content)
        return super().write(content)

    @property
    def _is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name == "utf-8"

    def _substitute(self, character: str) -> str:
        self.garbled |= character not in _ASCII_SIGNS
        return super()._substitute(character)

    def _failed(self, error: OSError) -> None:
        # The reader, such as `head`, has seen enough. Windows calls that an invalid argument.
        if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return
        cause = error.strerror or str(error)
        raise OutputLost(text("The result could not be written to standard output: {cause}.", cause=cause))
