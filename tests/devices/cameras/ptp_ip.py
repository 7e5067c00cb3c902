"""The camera's end of PTP/IP, on loopback. All numbers are little-endian."""

import socket
import struct
import threading
from contextlib import suppress

OPEN_COMMAND, COMMAND_OPEN, OPEN_EVENTS, EVENTS_OPEN = 1, 2, 3, 4
REQUEST, RESPONSE, DATA_START, DATA, DATA_END = 6, 7, 9, 10, 12
OK, GENERAL_ERROR, NOT_SUPPORTED, BUSY = 0x2001, 0x2002, 0x2005, 0x2019


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def string(value):
    return bytes([len(value) + 1]) + (value + "\0").encode("utf-16-le")


def array(numbers):
    return words(len(numbers)) + struct.pack(f"<{len(numbers)}H", *numbers)


class Responder:
    """`answer(operation, parameters, data)` returns a response code, or the bytes to send with an OK."""

    def __init__(self, answer):
        self.plugged = True
        self._answer = answer
        self._sockets = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        number = self._listener.getsockname()[1]
        self.port = f"ptpip:127.0.0.1:{number}:{number}"  # twice, or events go to the standard port
        threading.Thread(target=self._accept, daemon=True).start()

    def unplug(self):
        """The port stays ours, so that a reconnection can reach nothing else."""
        self.plugged = False
        for each in list(self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.unplug()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, channel):
        self._sockets.add(channel)
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with channel, channel.makefile("rb") as stream, suppress(OSError, struct.error):
            while self.plugged:
                kind, body = _receive(stream)
                if kind == OPEN_COMMAND:
                    channel.sendall(
                        _packet(COMMAND_OPEN, words(1) + bytes(16) + string("EOS")[1:] + words(1))
                    )
                elif kind == OPEN_EVENTS:
                    channel.sendall(_packet(EVENTS_OPEN))
                elif kind == REQUEST:
                    channel.sendall(self._transact(channel, stream, body))
        self._sockets.discard(channel)

    def _transact(self, channel, stream, body):
        phase, operation, transaction = struct.unpack_from("<IHI", body)
        parameters = [number for (number,) in struct.iter_unpack("<I", body[10:])]
        data, kind = b"", None
        while phase == 2 and kind != DATA_END:
            channel.setsockopt(socket.IPPROTO_TCP, getattr(socket, "TCP_QUICKACK", socket.TCP_NODELAY), 1)
            kind, part = _receive(stream)
            data += part[4:] if kind != DATA_START else b""
        answer = self._answer(operation, parameters, data)
        if isinstance(answer, int):
            return _packet(RESPONSE, struct.pack("<HI", answer, transaction))
        return (
            _packet(DATA_START, struct.pack("<IQ", transaction, len(answer)))
            + _packet(DATA_END, words(transaction) + answer)
            + _packet(RESPONSE, struct.pack("<HII", OK, transaction, len(answer)))
        )


def _packet(kind, body=b""):
    return words(8 + len(body), kind) + body


def _receive(stream):
    size, kind = struct.unpack("<II", stream.read(8))
    return kind, stream.read(size - 8)
