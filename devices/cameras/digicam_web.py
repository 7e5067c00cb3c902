"""digiCamControl's web interface, on this PC and no other.

It answers every command with status 200 and a line of text: a value, "OK", or the message of an exception.
"""

from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from urllib.parse import quote, urlencode

from devices.cameras.camera import CameraLost
from resources.language import text

OK = "OK"  # also stands for an empty value, and an empty list
MAX_BYTES = 20_000_000  # a live frame is 0.2 MB, and the session lists every photo that it has had
_SILENT = text("digiCamControl does not answer: close it and start it again.")


@dataclass(frozen=True)
class WebInterface:
    port: int
    wait_s: float = 5

    def fetch(self, path: str, wait_s: float | None = None) -> bytes:
        """Empty if there is no such thing. http.client knows no proxy, follows nothing and never retries."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=wait_s or self.wait_s)
        try:
            connection.request("GET", path)
            with connection.getresponse() as response:
                body = response.read(MAX_BYTES)
                return body if response.status == 200 else b""
        except ConnectionRefusedError:
            raise CameraLost(
                text("Start digiCamControl, with its web server switched on at port {port}.", port=self.port)
            ) from None
        except (OSError, HTTPException):
            raise CameraLost(_SILENT) from None
        finally:
            connection.close()

    def command(self, verb: str, name: str, value: str = "", wait_s: float | None = None) -> str:
        query = urlencode({"slc": verb, "param1": name, "param2": value}, quote_via=quote)
        answer = self.fetch(f"/?{query}", wait_s).decode("utf-8-sig", "replace").strip()
        if not answer or answer.startswith("<"):  # its home page
            raise CameraLost(
                text("digiCamControl takes no commands: in its web server's settings, allow interaction.")
            )
        return answer

    def listed(self, name: str) -> list[str]:
        answer = self.command("list", name)
        return [] if answer == OK else answer.splitlines()

    def settings(self) -> dict[str, str]:
        """Of the session and the camera, by names such as "session.folder"."""
        lines = (line.partition("=") for group in ("session", "property") for line in self.listed(group))
        return {name: value for name, _, value in lines}
