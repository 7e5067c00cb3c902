"""A process that works until it is killed. It is a fork where there are forks, since one starts at once."""

import multiprocessing
import sys
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")


class Victim:
    """`work` is a generator, and what it yields is heard here."""

    def __init__(self, work, *arguments):
        self._hearing, telling = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=_tell, args=(telling, work, arguments))
        with telling:
            self._process.start()

    def hear(self):
        return self._hearing.recv()

    def kill(self):
        """False if it had ended by itself."""
        self._process.kill()
        self._process.join()
        return self._process.exitcode < 0

    def last_words(self):
        words = []
        with self._hearing, suppress(EOFError, OSError):
            while True:
                words.append(self.hear())
        return words


def _tell(telling, work, arguments):
    for words in work(*arguments):
        telling.send(words)
