"""The service, listening with TLS on a thread of its own."""

import asyncio
import errno
import logging
import socket
import threading

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from app import __version__
from app.rooms.addresses import Address
from app.rooms.messages import VERSION_HEADER
from app.rooms.service import Service
from resources.language import UserError, text

MOST_CONNECTIONS = 500  # a room holds about four
_KEEP_ALIVE_S = 60
_LAST_ANSWERS_S = 3  # on closing


class _KnowingTheClient(H11Protocol):
    """uvicorn checks a client's certificate, and does not tell the application which it was."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        certificate = transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
        self.app_state = {**self.app_state, "certificate": certificate}
        super().connection_made(transport)

    def shutdown(self) -> None:
        """A room does not read its idle connections, so it would never answer a polite close."""
        super().shutdown()
        if self.transport.is_closing():
            self.transport.abort()


class Server:
    def __init__(self, service: Service, address: Address) -> None:
        """It is listening when this returns. Port 0 takes any that is free."""
        self.service = service
        listening = _listen(address)
        self.address = Address(address.host, listening.getsockname()[1])
        for name in ("uvicorn", "asyncio"):  # a cut link is no news; our own errors go to the error log
            logging.getLogger(name).setLevel(logging.CRITICAL)
        config = uvicorn.Config(
            service.application,
            http=_KnowingTheClient,
            ws="none",
            # Windows's default loop stops listening for good if a caller hangs up as it is being accepted.
            loop="asyncio:SelectorEventLoop",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            headers=[(VERSION_HEADER, __version__)],
            limit_concurrency=MOST_CONNECTIONS,
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=_LAST_ANSWERS_S,
        )
        config.load()
        config.ssl = service.identity.context()
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([listening],), name="server", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._uvicorn.should_exit = True
        self.service.close()
        self._thread.join()


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listening = socket.create_server((address.host, address.port), family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(
                text(
                    "Another program is using port {port}. Close it, or choose another port.",
                    port=address.port,
                )
            ) from None
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UserError(
            text("Other rooms cannot be served at {address}: {cause}.", address=str(address), cause=cause)
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each small answer is 40 ms late.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
