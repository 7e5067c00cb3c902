import os
import shutil
import subprocess
import sys

import pytest

from resources import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the bundle is for Linux")


def install(bundle, root, *flags):
    subprocess.run([bundle / "install", *flags], env=os.environ | {"DESTDIR": str(root)}, check=True)
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def test_an_upgrade_leaves_no_old_file_and_removal_leaves_none(tmp_path):
    bundle, root = tmp_path / "望诊 0.1", tmp_path / "root"
    shutil.copytree(FOLDER.parent / "packaging/linux", bundle)
    (bundle / "python/bin").mkdir(parents=True)
    (bundle / "python/bin/python").write_text('#!/bin/sh\nprintf "%s|" "$@"')  # stands in for Python
    (bundle / "old").touch()
    assert install(bundle, root) >= {
        "opt/wangzhen/old",
        "usr/local/bin/wangzhen",
        "usr/local/share/applications/wangzhen.desktop",
        "etc/udev/rules.d/72-wangzhen-camera.rules",
    }
    (bundle / "old").unlink()
    assert "opt/wangzhen/old" not in install(bundle, root)
    assert subprocess.check_output([root / "opt/wangzhen/wangzhen", "a b"], text=True) == "-m|app|a b|"
    assert not install(root / "opt/wangzhen", root, "--remove")
