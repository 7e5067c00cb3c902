"""What `train` and `evaluate` replace, and what a stopped run leaves."""

import io
import shutil

import numpy as np
import pytest

from models.risk.pack import BUNDLED, read_manifest
from models.training.cache import FolderCache, digest, load_arrays, save_arrays
from tests.app.commands.tables import bodies, write

PICTURE = np.frombuffer(b"the tongue of Zhang San" * 9, np.uint8)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_train_and_evaluate_replace_only_what_they_wrote(tmp_path, wangzhen):
    pytest.importorskip("timm")

    def refused(*command):
        before = files(tmp_path)
        code, printed, told = wangzhen(*command)
        assert (code, printed) == (2, "") and "Training and testing" not in told
        assert any(words in told for words in ("other files", "already exists", "overwritten", "be written"))
        assert files(tmp_path) == before

    train = ("train", write(tmp_path / "t.csv", bodies()), "--outcome", "fatty_liver", "--out")
    (pack := tmp_path / "pack").touch()
    assert wangzhen(*train, pack)[0] == 0

    for number, name in enumerate(("card.md", "notes.txt", "manifest.json")):
        (shutil.copytree(pack, tmp_path / str(number)) / name).write_text("{}")
        refused(*train, tmp_path / str(number))
    refused(*train, shutil.copytree(BUNDLED / "fatty_liver", tmp_path / "bundled"))
    in_library = shutil.copytree(pack, tmp_path / "packs" / read_manifest(pack).id)
    (tmp_path / "packs/library.json").write_text("{}")
    refused(*train, in_library)
    refused(*train, tmp_path / "t.csv")
    refused(*train, tmp_path / "new", "--work", tmp_path / "t.csv")

    others = [row | {"id": f"other {row['id']}", "age": row["age"] + 1} for row in bodies()]
    evaluate = ("evaluate", pack, write(tmp_path / "others.csv", others), "--out")
    assert wangzhen(*evaluate, tmp_path / "site")[0] == 0
    assert wangzhen(*evaluate, tmp_path / "site", "--lang", "zh")[0] == 0
    assert wangzhen(*evaluate, tmp_path / "site")[0] == 0
    refused(*evaluate, pack)
    for name in ("validation.json", "validation.pdf"):
        (shutil.copytree(tmp_path / "site", tmp_path / name) / name).write_text('{"their": "own"}')
        refused(*evaluate, tmp_path / name)


def test_work_on_the_disk_shows_neither_a_picture_nor_its_key(tmp_path):
    key = digest("a photo")
    save_arrays(FolderCache(tmp_path), key, {"tongue": PICTURE})
    ((file, sealed),) = files(tmp_path).items()
    assert b"Zhang San" not in sealed and key not in file.name
    assert (load_arrays(FolderCache(tmp_path), key)["tongue"] == PICTURE).all()
    file.write_bytes(sealed[:-1])
    assert load_arrays(FolderCache(tmp_path), key) is None


def test_the_first_releases_work_is_encrypted_and_other_files_stay(tmp_path):
    np.savez(plain := io.BytesIO(), tongue=PICTURE)
    (tmp_path / digest("a photo")).write_bytes(plain.getvalue())
    (tmp_path / ".0123456789ab.partial").write_bytes(plain.getvalue()[:300])
    theirs = {tmp_path / name: b"theirs" for name in (digest("an object"), ".download.partial", "notes")}
    for file, data in theirs.items():
        file.write_bytes(data)
    store = FolderCache(tmp_path)
    assert (load_arrays(store, digest("a photo"))["tongue"] == PICTURE).all()
    assert not any(b"Zhang San" in data for data in files(tmp_path).values())
    store.discard()
    assert files(tmp_path) == theirs
