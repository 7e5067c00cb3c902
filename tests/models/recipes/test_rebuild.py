"""The rebuild's check of its data, its bookkeeping and its quick steps. The networks' steps take minutes."""

import csv
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from models.intake import Intake
from models.recipes.findings.labels import FOLDER as GUIDE_FOLDER
from models.recipes.pictures import read_mask, read_rgb, write_picture
from models.recipes.rebuild.__main__ import main
from models.recipes.rebuild.budget import FULL, TRIAL
from models.recipes.rebuild.data import read_data
from models.recipes.rebuild.patients import COLUMNS, read_patients
from models.recipes.rebuild.photos import WORDS, ClinicPhoto
from models.risk.assessor import RiskAssessor
from models.risk.pack import bundled_packs
from models.segmentation.face_mesh import TOP
from models.segmentation.labelme import DRAFTED, to_labelme
from models.segmentation.surface import Part
from models.segmentation.tongue import TongueSegmenter
from resources import FOLDER
from resources.language import Language, UserError
from resources.weights import borrowing, read_weights

pytest.importorskip("timm")

from models.recipes.rebuild.findings import folds_of
from models.recipes.rebuild.outlines import face_labels
from models.recipes.rebuild.run import WORK, rebuild
from models.recipes.rebuild.steps import STEPS, Step

FLESH, RISK_PACKS = STEPS[:2]
WRITTEN_BY_HAND = ("advice", "constitution", "icons", "patterns", "profiles", "translations", "manual")
NOT_OURS_TO_REBUILD = ("face_mesh",)  # Google's, under Apache-2.0
PICTURES = ("practice",)  # no patient's result rests on them


def write_table(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


def patients():
    rng = np.random.default_rng(0)
    for number in range(160):
        bmi, height = rng.uniform(20, 30), rng.uniform(155, 175)
        sizes = {"height": height, "weight": bmi * height**2 / 1e4, "waist": bmi * 3.4 + rng.normal(0, 2)}
        sizes |= {"age": rng.uniform(30, 70), "hip": rng.uniform(92, 102), "systolic": rng.uniform(115, 160)}
        yield {name: round(value) for name, value in sizes.items()} | {
            "sex": "男女"[number % 2],
            "diastolic": 80,
            "fatty_liver": "是" if bmi + rng.normal(0, 2) > 25 else "否",
            "chest_pain": "typical",
            "cad": int(rng.random() < 0.5),
        }


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("医院 data")
    for view, count in (("tongue", 10), ("face", 3)):
        rgb = cv2.resize(read_rgb(FOLDER / "practice" / f"{view}.jpg"), (480, 320))
        mask = cv2.circle(np.zeros((320, 480), np.uint8), (240, 160), 150, 255, -1)
        for part, picture, suffix in (("photos", rgb, "jpg"), ("masks", mask, "png")):
            (folder / view / "一号机" / part).mkdir(parents=True)
            for number in range(count):
                write_picture(folder / view / "一号机" / part / f"{number}.{suffix}", picture)
    answers = {item: words[0] for item, words in WORDS.items()}
    write_table(
        folder / "tongue/一号机/labels.csv",
        [{"photo_name": n, "person": n // 2} | answers for n in range(10)],
    )
    for name in ("things", "patients"):
        (folder / name).mkdir()
    for number in range(10):
        write_picture(folder / "things" / f"{number}.png", np.full((8, 8, 4), 200, np.uint8))
    write_table(folder / "patients/patients.csv", list(patients()), "gbk")
    names = ("tongue/一号机", "face/一号机", "things", "patients")
    stated = "".join(f'["{name}"]\norigin = "中医科."\nterms = "Ethics approval 12."\n' for name in names)
    (folder / "sources.toml").write_text(stated, "utf-8")
    return folder


@pytest.fixture(scope="module")
def data(laid_out):
    return read_data(laid_out, TRIAL, ["spectra"])


def run(data, out, steps, budget=TRIAL):
    return rebuild(data, budget, out, steps, lambda line: None)


def test_every_shipped_weight_has_a_step():
    made = [path for step in STEPS for path in step.makes]
    others = (*WRITTEN_BY_HAND, *NOT_OURS_TO_REBUILD, *PICTURES, "__pycache__")
    shipped = [
        file
        for file in FOLDER.glob("*/**/[!.]*")
        if file.is_file() and file.name != "card.md" and file.relative_to(FOLDER).parts[0] not in others
    ]
    assert len(shipped) >= 16
    assert [file for file in shipped if file not in made and file.parent not in made] == []
    assert [file for file in FOLDER.rglob("*.onnx") if file not in made] == []
    assert all(path.exists() for path in made)


def test_the_columns_take_the_words_of_the_labelling_guide():
    guide = (GUIDE_FOLDER / "guide.md").read_text("utf-8")
    assert all(f"`{word}`" in guide for words in WORDS.values() for word in words)
    assert WORDS["cracks"] == ["0", "1", "2", "?"] and len(WORDS["body"]) == 8


def test_an_empty_folder_is_told_everything_that_it_lacks(tmp_path, capsys):
    assert main([str(tmp_path), "--out", str(tmp_path / "out")]) == 2
    said = capsys.readouterr().err
    for lacking in (
        "sources.toml",
        "tongue/*/masks",
        "labels.csv",
        "face/*",
        "things",
        "patients",
        "spectra",
    ):
        assert lacking in said
    assert not (tmp_path / "out").exists()


def test_every_fault_of_the_data_is_named_at_once(laid_out, tmp_path, wangzhen, capsys):
    folder = shutil.copytree(laid_out, tmp_path / "data")
    photos, masks, table = (folder / "tongue/一号机" / name for name in ("photos", "masks", "labels.csv"))
    (masks / "0.png").unlink()
    wangzhen("segment", "--view", "tongue", photos / "0.jpg", "--out", masks)
    exported = to_labelme("tongue", read_mask(masks / "1.png") // 255, "1.jpg")
    (photos / "1.json").write_bytes(exported)
    (photos / "5.json").write_bytes(exported.replace(DRAFTED.encode(), b"checked"))  # drawn in LabelMe
    (photos / "2.jpg").write_bytes(b"not a photo")
    write_picture(masks / "3.png", np.eye(480, 320, dtype=np.uint8))
    write_picture(masks / "4.png", np.zeros((320, 480), np.uint8))
    write_picture(folder / "face/一号机/photos/0.jpg", np.zeros((320, 480, 3), np.uint8))
    for number in range(10, 40):
        (photos / f"{number}.jpg").touch()
    with table.open("a", encoding="utf-8") as file:
        file.write("6,,pink\n77\n")
    with (folder / "patients/patients.csv").open("a") as file:
        file.write("170,70,80,500\n")
    (folder / "spectra").mkdir()
    assert main([str(folder), "--check", "--trial"]) == 2
    said = capsys.readouterr().err
    for fault in (
        "photos/0.jpg: Its mask began as the station's outline",
        "photos/1.jpg: Its mask began as the station's outline",
        "photos/2.jpg: The photo or its mask is damaged",
        "photos/3.jpg: Its mask has another shape",
        "photos/4.jpg: Its mask outlines nothing",
        "face/一号机/photos/0.jpg: No face",
        "photos/10.jpg: It has no mask",
        "There are 20 more like that",
        "labels.csv, line 12: body must be one of",
        "line 12: This photo has an earlier row",
        "line 13: There is no photo",
        "patients.csv, line 162: Age",
        "terms of spectra",
        "spectra/skin.csv is missing",
    ):
        assert fault in said
    assert "photos/5.jpg" not in said


def as_saved(path, words, delimiter, encoding):
    """With a title, headings in capitals, empty rows and the headings once more."""
    headings, first, *rows = words.replace(",", delimiter).splitlines()
    lines = ["中医科 2026 年", "", headings.upper(), first, delimiter * 3, headings.upper(), *rows, ""]
    path.write_text("\r\n".join(lines), encoding, newline="")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "gbk"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_files_as_people_save_them_give_the_same_data(laid_out, data, tmp_path, delimiter, encoding):
    folder = shutil.copytree(laid_out, tmp_path / "data")
    tongues, table = folder / "tongue/一号机", folder / "patients/patients.csv"
    for file in list(tongues.glob("*/*")):  # Excel drops these zeros from the labels
        file.rename(file.with_name(f"00{file.name.upper()}"))
    as_saved(tongues / "labels.csv", (tongues / "labels.csv").read_text("utf-8").upper(), delimiter, encoding)
    as_saved(table, table.read_text("gbk").replace("age", "年龄").replace("t_p", "t p"), delimiter, encoding)
    (folder / "sources.toml").write_text((folder / "sources.toml").read_text("utf-8"), encoding)
    again = read_data(folder, TRIAL, ["spectra"])
    before, after = (
        {int(it.path.stem): (it.person, it.answers, bool(it.mask)) for it in each.tongues}
        for each in (data, again)
    )
    assert after == before and again.patients == data.patients and again.sources[0].origin == "中医科."


@pytest.mark.parametrize(
    ("headings", "row", "said"),
    [
        (",Pregnant (y/n)", ",y", "If it means pregnant"),
        (",是否服用降压药", ",是", "If it means bp_medicine"),
        (",体重", ",140", "more than one column for weight"),
        ("", ",5", "line 3: It has more cells"),
        (",remark", ',"tall\n', "quotation mark in line 3"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, headings, row, said):
    table, problems = tmp_path / "patients.csv", []
    table.write_text(f"Title\n{','.join(COLUMNS)}{headings}\n50,f,160,60,80,95,120,80,no{row}\n", "utf-8")
    assert read_patients(table, TRIAL, problems) == []
    assert said in Language("en")(problems[0])


def test_no_file_is_passed_over_or_read_inside_out(laid_out, tmp_path, capsys):
    folder = shutil.copytree(laid_out, tmp_path / "data")
    tongues = folder / "tongue/一号机"
    (tongues / "labels.csv").rename(tongues / "labels.xlsx")
    (tongues / "photos/IMG_1.HEIC").touch()
    (tongues / "photos/Thumbs.db").touch()
    write_picture(tongues / "masks/1.png", 255 - read_mask(tongues / "masks/1.png"))
    assert main([str(folder), "--check", "--trial", "--without", "spectra"]) == 2
    said = capsys.readouterr().err
    for fault in ("labels.xlsx: The labels are read only", "HEIC: Only files", "1.jpg: Its mask's ground"):
        assert fault in said
    assert "Thumbs" not in said


def test_spectra_are_read_in_either_order_and_only_if_they_are_whole(tmp_path):
    flesh = pytest.importorskip("models.recipes.flesh")
    table = tmp_path / "tongue_lip.csv"
    as_saved(table, "nm,tongue 1,lip 1\n700,0.5,0.6\n400,0.2,0.3", "\t", "gbk")
    assert flesh.mouth_spectra(tmp_path)["TONGUE 1"][[0, 30, -1]] == pytest.approx([0.2, 0.35, 0.5])
    for last, said in (("450,0.2,0.3", "400 to 700"), ("400,20,30", "0 to 1"), ("400,,0.3", "Line 3")):
        table.write_text(f"nm,tongue,lip\n700,0.5,0.6\n{last}")
        with pytest.raises(UserError, match=said):
            flesh.mouth_spectra(tmp_path)
    table.write_text("400,700\n" + "0.2,0.5\n" * 3)  # shares, where per cent are asked for
    with pytest.raises(UserError, match="0 to 100"):
        flesh.skin_tones(tmp_path, table.name)


def test_a_stopped_rebuild_goes_on_only_with_the_same_data_and_budget(data, tmp_path):
    ran = []

    def fail_once(build):
        ran.append("second")
        if ran.count("second") == 1:
            raise KeyboardInterrupt
        return []

    steps = [
        replace(FLESH, run=lambda build: ran.append("first") or FLESH.run(build)),
        Step("", (), fail_once),
    ]
    with pytest.raises(KeyboardInterrupt):
        run(data, tmp_path, steps)
    with pytest.raises(UserError, match="no finished set"):
        read_weights(tmp_path)
    for other in ((data, tmp_path, steps, FULL), (replace(data, sources=data.sources[1:]), tmp_path, steps)):
        with pytest.raises(UserError, match="other data or another budget"):
            run(*other)
    made = run(data, tmp_path, steps)
    assert run(data, tmp_path, steps) == made and ran == ["first", "second", "second"]
    assert made.record.trial and made.record.data == data.sources and not (tmp_path / WORK).exists()
    card = (tmp_path / "card.md").read_text("utf-8")
    assert all(words in card for words in ("TRIAL", "试运行", "Ethics approval 12", "no spectra"))
    with pytest.raises(UserError, match="another budget"):
        run(data, tmp_path, steps, FULL)


def test_one_changed_mask_changes_the_record(laid_out, data, tmp_path):
    folder = shutil.copytree(laid_out, tmp_path / "data")
    mask = folder / "tongue/一号机/masks/0.png"
    write_picture(mask, np.roll(read_mask(mask), 1))
    changed = set(read_data(folder, TRIAL, ["spectra"]).sources) - set(data.sources)
    assert [source.folder for source in changed] == ["tongue/一号机"]


def test_no_step_can_read_a_shipped_weight_or_write_into_a_folder_in_use(data, tmp_path):
    def segment(build):
        TongueSegmenter().find(read_rgb(data.tongues[0].path))

    with pytest.raises(FileNotFoundError, match="tongue_segmenter"):
        run(data, tmp_path, [Step("", (), segment)])
    with pytest.raises(UserError, match="already exists"):
        run(data, data.folder, [FLESH])


def test_the_packs_are_the_clinics_own_and_tell_of_no_other_data(data, tmp_path):
    with borrowing(run(data, tmp_path, [RISK_PACKS], FULL)):
        packs = bundled_packs()
        slim, heavy = (
            RiskAssessor().assess(Intake(50, "male", 165, kg, waist, 97, chest_pain="typical"), {})
            for kg, waist in ((58, 73), (78, 97))
        )
    assert slim["fatty_liver"].probability < 0.3 < 0.7 < heavy["fatty_liver"].probability
    assert "-own-" in slim["cad"].model and len(packs) == 4
    for pack in packs:
        card = (pack.folder / "card.md").read_text("utf-8")
        assert "Ethics approval 12" in card and pack.manifest.validation.patients <= 160
        assert not any(words in card for words in ("Fuqing", "NHANES", "NAGALA", "Alizadeh", "research use"))


def test_without_a_table_only_the_published_equations_remain(data, tmp_path):
    lacking = replace(data, sources=data.sources[:-1], patients=[])
    with borrowing(run(lacking, tmp_path, [RISK_PACKS])):
        risks = RiskAssessor().assess(Intake(50, "male", 165, 70, 85, 97, chest_pain="typical"), {})
    assert (risks["fatty_liver"].status, risks["cad"].model) == ("no_model", "cad-consortium-2012")


@pytest.mark.parametrize("instruments", [1, 2, 4])
def test_a_fold_leaves_out_whole_people_or_else_whole_instruments(tmp_path, instruments):
    photos = [ClinicPhoto(str(n % instruments), tmp_path / f"{n}.jpg", str(n // 5)) for n in range(60)]
    folds, by_instrument = folds_of(photos)
    groups = {(it.instrument if by_instrument else it.person, folds[it.name]) for it in photos}
    assert by_instrument == (instruments == 4) and len(groups) == (4 if by_instrument else 12)
    assert set(folds.values()) == {0, 1, 2}


def test_the_mesh_adds_two_eyes_two_brows_and_the_lips_to_a_face_mask(data):
    face = data.faces[0]
    rgb = read_rgb(face.path)
    rgb[: int(face.points[TOP, 1])] = 20  # a fringe
    labels = face_labels(rgb, read_mask(face.mask, "face"), face.points)
    assert not labels[: int(face.points[TOP, 1]) - 5].any()
    assert cv2.connectedComponents((labels == Part.FEATURE).view(np.uint8))[0] == 1 + 4
    assert 0.01 < np.mean(labels[labels > 0] == Part.LIPS) * 10 < 1 and labels[0, 0] == Part.GROUND
