import base64
import hashlib
import shutil

import pytest

from models.network import Network
from models.quality.bearing import WEIGHTS
from resources import installed
from resources.language import UserError


def test_an_installed_network_with_a_bad_sector_is_refused(tmp_path, monkeypatch):
    for name in ("resources", "wangzhen-9.dist-info"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(installed, "FOLDER", tmp_path / "resources")
    network, whole = shutil.copy(WEIGHTS, tmp_path / "resources/a.onnx"), WEIGHTS.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(whole).digest()).decode().rstrip("=")
    (tmp_path / "wangzhen-9.dist-info/RECORD").write_text(f"resources/a.onnx,sha256={digest},1\n\nRECORD,,\n")
    assert not Network(network).load().empty()
    network.write_bytes(whole[:100_000] + bytes(512) + whole[100_512:])
    with pytest.raises(UserError, match=r"a\.onnx is damaged"):
        Network(network).load()
