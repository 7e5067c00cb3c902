"""A crash must not write the memory to the disk: it holds passwords, keys and patients."""

import sys
from contextlib import suppress
from pathlib import Path

_NO_ERROR_REPORTING = 0x0002  # Windows's SEM_NOGPFAULTERRORBOX


def forbid_core_dumps() -> None:
    """For this process and every one that it starts."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        kernel.SetErrorMode(kernel.GetErrorMode() | _NO_ERROR_REPORTING)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Linux hands a crash reporter its dump whatever the limit, but with only the memory named here.
        with suppress(OSError):
            Path("/proc/self/coredump_filter").write_bytes(b"0")
