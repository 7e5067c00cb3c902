"""Taking out of the wheels what the station never loads. All of their GPL files are among it."""

import re
import shutil
from pathlib import Path

_QT_MODULES = "Core|DBus|Gui|OpenGL|OpenGLWidgets|PrintSupport|Svg|Test|Widgets"
# Of these folders, only the files that match are kept. Qt's tools, its Wayland compositor and parts of
# Qt Quick are GPL, and libgphoto2's drivers for other cameras bring thirty more libraries.
_KEPT = {
    "PySide6": (
        r"(__init__|_config|_git_pyside_version)\.py|support/.*\.py|(lib)?pyside6\.abi3\.(dll|so).*",
        rf"Qt({_QT_MODULES})\.(pyd|abi3\.so)",
        rf"(Qt/lib/lib)?Qt6({_QT_MODULES}|XcbQpa)\.(dll|so\.6)",
        r"Qt/lib/libicu.*",
        r"(Qt/)?translations/qt(base)?_zh_CN\.qm",
        r"(Qt/)?plugins/(iconengines|printsupport|styles)/.*",
        r"(Qt/)?plugins/imageformats/(lib)?q(gif|ico|jpeg|svg)\..*",
        r"(Qt/)?plugins/platforms/(lib)?q(offscreen|windows|xcb)\..*",
        r"Qt/plugins/platforminputcontexts/lib(compose|ibus).*",
    ),
    "gphoto2/libgphoto2": (r"libgphoto2.*|camlibs/ptp2\.so|iolibs/usb1\.so",),
    "gphoto2.libs": (
        r"lib(attr|bz2|cap|dw|elf|exif|gphoto2|jpeg|ltdl|lzma|udev|usb|xml2)[-_].*",
        r"lib(blkid|mount|pcre2?|selinux|uuid)-.*",  # libudev loads these on arm64
    ),
}
_UNUSED = (
    "reportlab/fonts/DarkGarden*",  # GPL
    "torch/utils/benchmark/utils/valgrind_wrapper/*.h",  # from Valgrind, whose other files are GPL
    "cv2/opencv_videoio_ffmpeg*.dll",  # reads video files; cameras go through Windows itself
    "cv2/data/*.xml",
    "gphoto2/examples",
    "torch/testing/_internal/py312_*.py",  # for a newer Python, so it does not compile
    "torch/include",
    "torch/lib/*.lib",
    "pandas/tests",
    "numba/np/ufunc/*pool.*.so",  # for OpenMP and TBB, which its wheel does not carry
    "numba/tests",
    "numba/cuda/tests",
    "scipy/**/tests",
    "sklearn/**/tests",
    "sympy/**/tests",
    "networkx/**/tests",
    "onnx/backend/test",
    # These name the machine that built it.
    "bin",
    ".lock",
    "*.dist-info/direct_url.json",
    "*.dist-info/uv_*.json",
)


def trim(packages: Path) -> None:
    for folder, patterns in _KEPT.items():
        kept = re.compile("|".join(patterns))
        for path in sorted((packages / folder).rglob("*"), reverse=True):  # a folder after its files
            if path.is_dir():
                if not any(path.iterdir()):
                    path.rmdir()
            elif not kept.fullmatch(path.relative_to(packages / folder).as_posix()):
                path.unlink()
    for pattern in _UNUSED:
        for path in sorted(packages.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
