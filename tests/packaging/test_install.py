import os
import shutil
import subprocess
import sys

import pytest

from resources import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the bundle is for Linux")


def install(bundle, root, *flags):
    subprocess.run([bundle / "install", *flags], env=os.environ | {"DESTDIR": str(root)}, check=True)
    return files(root)


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@pytest.fixture
def bundle(tmp_path):
    folder = shutil.copytree(FOLDER.parent / "packaging/linux", tmp_path / "望诊 0.1")
    (folder / "python/bin").mkdir(parents=True)
    # It stands in for Python.
    (folder / "python/bin/python").write_text('#!/bin/sh\nprintf "%s|" "$@" $QT_QPA_PLATFORM')
    return folder


def launched(root, **environment):
    return subprocess.check_output([root / "opt/wangzhen/wangzhen", "a b"], text=True, env=environment)


def test_an_upgrade_leaves_no_old_file_and_removal_leaves_none(bundle, tmp_path):
    root = tmp_path / "root"
    (bundle / "old").touch()
    assert install(bundle, root) >= {
        "opt/wangzhen/old",
        "usr/local/bin/wangzhen",
        "usr/local/share/applications/wangzhen.desktop",
        "etc/udev/rules.d/72-wangzhen-camera.rules",
    }
    (bundle / "old").unlink()
    assert "opt/wangzhen/old" not in install(bundle, root)
    assert launched(root) == "-m|app|a b|"
    assert not install(root / "opt/wangzhen", root, "--remove")


def test_the_window_opens_on_x11_whatever_plug_in_the_desktop_names(bundle, tmp_path):
    install(bundle, root := tmp_path / "root")
    assert launched(root, DISPLAY=":0", QT_QPA_PLATFORM="dxcb").endswith("|xcb|")
    assert launched(root, DISPLAY=":0", QT_QPA_PLATFORM="offscreen").endswith("|offscreen|")


def test_a_bundle_that_cannot_run_here_leaves_the_working_one(bundle, tmp_path, capfd):
    before = install(bundle, root := tmp_path / "root")
    (bundle / "python/bin/python").write_bytes(b"\x7fELF" + bytes(200))
    with pytest.raises(subprocess.CalledProcessError):
        install(bundle, root)
    assert "nothing was changed" in capfd.readouterr().err
    assert (files(root), launched(root)) == (before, "-m|app|a b|")


@pytest.mark.parametrize("flags", [(), ("--remove",)])
def test_an_open_station_is_neither_replaced_nor_removed(bundle, tmp_path, capfd, flags):
    shutil.copy(shutil.which("cat"), bundle / "python/bin")
    before = install(bundle, root := tmp_path / "root")
    with (
        subprocess.Popen([root / "opt/wangzhen/python/bin/cat"], stdin=subprocess.PIPE),
        pytest.raises(subprocess.CalledProcessError),
    ):
        install(bundle, root, *flags)
    assert "Close Wangzhen first" in capfd.readouterr().err
    assert files(root) == before
