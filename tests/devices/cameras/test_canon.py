"""The real libgphoto2, driving a simulated EOS 1200D over PTP/IP on loopback."""

import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from devices.cameras.camera import CameraError
from devices.setup import Setup
from resources import FOLDER
from tests.devices.cameras import eos_1200d as eos
from tests.devices.cameras.bench import DS01_B, QUICK, linked, quick_canon, setup_of, until
from tests.devices.cameras.pictures import mark_of


@pytest.fixture
def link(body):
    with linked(quick_canon(body)) as link:
        yield link


def shot_of(sitter, body, link):
    until(lambda: link.status.ready)
    body.sitter = sitter
    return link.shoot().result(30)


def test_connecting_applies_the_protocol(body, link):
    assert str(link.status.name) == "Canon EOS 1200D"
    assert setup_of(shot_of("Li", body, link)) == Setup(
        "Canon EOS 1200D",
        "012345678901",
        "Manual",
        "1/200",
        "5.6",
        "200",
        "Daylight",
        "Neutral",
        "sRGB",
        "Off",
        lighting_optimizer="Off",
        white_balance_shift="0,0",
        white_balance_bracketing="Off",
        style_details="0,0,0",
        highlight_priority="Off",
        peripheral_correction="On",
    )
    assert body.values[eos.EXPOSURE_BRACKET] == 0
    assert (body.values[eos.FORMAT], body.values[eos.DESTINATION]) == (eos.LARGE_FINE, eos.TO_HOST)


def test_the_mirror_is_up_only_for_live_view(body, link):
    assert not body.mirror_up
    link.watch(body, True)
    assert until(lambda: link.frame).jpeg == body.live_picture
    shot_of("Li", body, link)
    assert body.shots_with_mirror_up == 0
    until(lambda: body.mirror_up)
    link.watch(body, False)
    until(lambda: not body.mirror_up)


def test_closing_lowers_the_mirror(body, link):
    link.watch(body, True)
    until(lambda: link.frame)
    link.close()
    assert not body.mirror_up


def test_other_threads_run_while_the_camera_is_let_go(body, link):
    """The simulated body is one of them: it could not answer, and would never hear the end."""
    body.hang_at = eos.CLOSE_SESSION
    link.reconnect()
    until(lambda: body.hang_at is None)
    body.resume.set()


def test_a_mirror_left_up_by_a_crash_is_lowered(body):
    body.values[eos.LIVE_OUTPUT] = 2
    with linked(quick_canon(body)):
        assert not body.mirror_up


def test_a_busy_body_is_asked_again_on_the_same_connection(body, link):
    body.busy_presses = 3
    assert mark_of(shot_of("Li", body, link).data) == "Li"
    assert (body.shots, body.sessions) == (1, 1)


def test_a_body_stuck_busy_is_reconnected_and_the_nurse_told(body, link):
    body.busy_presses = 5
    with pytest.raises(CameraError, match="switch it off and on"):
        shot_of("Li", body, link)
    assert mark_of(shot_of("Li", body, link).data) == "Li"
    assert body.sessions == 2


@pytest.mark.parametrize("order", [1, -1], ids=["raw first", "jpeg first"])
def test_each_shot_gives_its_own_jpeg_beside_a_raw(body, link, order):
    body.files_per_shot = [eos.RAW_FORMAT, eos.JPEG_FORMAT][::order]
    assert [mark_of(shot_of(name, body, link).data) for name in ("Li", "Wang", "Zhao")] == [
        "Li",
        "Wang",
        "Zhao",
    ]
    assert not body.memory
    assert not link.strays


def test_a_setting_that_the_body_ignored_shows_in_the_photo(body):
    body.ignores = {eos.ISO, eos.STYLE}
    with linked(quick_canon(body)) as link:
        assert list(map(str, DS01_B.deviations(setup_of(shot_of("Li", body, link))))) == [
            "Set the camera's ISO to 200: the photo was taken with 400.",
            "Set the camera's picture style to Neutral: the photo was taken with Auto.",
        ]


def test_an_ignored_optimizer_or_shift_shows_in_the_photo(body):
    body.ignores = {eos.OPTIMIZER, eos.SHIFT_AMBER, eos.SHIFT_GREEN}
    body.values[eos.BRACKET_AMBER] = 1
    with linked(quick_canon(body)) as link:
        assert list(map(str, DS01_B.deviations(setup_of(shot_of("Li", body, link))))) == [
            "Set the camera's Auto Lighting Optimizer to Off: the photo was taken with Standard.",
            "Set the camera's white balance shift to 0,0: the photo was taken with A3,M2.",
            "Set the camera's white balance bracketing to Off: the photo was taken with On.",
        ]


def test_a_setting_changed_on_the_body_is_put_back(body, link):
    held = dict(body.values)
    for code, value in {eos.APERTURE: 0x28, eos.OPTIMIZER: 2, eos.SHIFT_GREEN: -9}.items():
        body.change(code, value)
    until(lambda: body.values == held)


def test_a_body_left_on_the_computers_memory_is_told_that_there_is_room(body):
    body.values |= {eos.DESTINATION: eos.TO_HOST, eos.SHOTS_LEFT: 0}
    with linked(quick_canon(body)) as link:
        assert mark_of(shot_of("Li", body, link).data) == "Li"
        assert body.values[eos.DESTINATION] == eos.TO_HOST


def test_the_dial_on_av_stops_shooting_until_it_is_turned(body):
    body.values[eos.DIAL] = eos.AV
    with linked(quick_canon(body)) as link:
        assert str(link.status.trouble) == "Turn the camera's mode dial to M."
        with pytest.raises(CameraError, match="dial"):
            link.shoot().result(30)
        body.change(eos.DIAL, eos.MANUAL)
        assert DS01_B.deviations(setup_of(shot_of("Li", body, link))) == []
        assert (body.shots, body.sessions) == (1, 1)


@pytest.mark.parametrize("model", ["Canon EOS 1200D", "Canon EOS M50"])
def test_a_slow_busy_is_a_failed_focus_and_is_not_pressed_again(body, model):
    body.model, body.focus_failures = model, 1
    with linked(quick_canon(body, hunt_s=body.hunt_s)) as link:
        with pytest.raises(CameraError, match=r"^The camera could not focus"):
            shot_of("Li", body, link)
        assert (body.full_presses, body.shots, body.pressed) == (1, 0, set())
        if "1200D" in model:  # the simulator does not confirm a shot as an EOS M does
            assert mark_of(shot_of("Li", body, link).data) == "Li"
        assert body.sessions == 1


def test_a_slow_busy_with_the_lens_on_mf_is_not_blamed_on_focus(body):
    body.values[eos.FOCUS], body.focus_failures = eos.MANUAL_FOCUS, 1
    with linked(quick_canon(body, hunt_s=body.hunt_s, focus_s=60)) as link:
        with pytest.raises(CameraError, match="stays busy"):
            shot_of("Li", body, link)
        assert body.full_presses == 1


def test_a_body_that_reports_focus_is_not_waited_for_and_never_fires_without_it(body):
    body.reports_focus, body.focus_failures = True, 1
    with linked(quick_canon(body, focus_s=60)) as link:
        with pytest.raises(CameraError, match="could not focus"):
            shot_of("Li", body, link)
        assert (body.full_presses, body.pressed) == (0, set())
        assert mark_of(shot_of("Li", body, link).data) == "Li"


def test_no_press_is_left_to_fire_whenever_the_lens_finds_focus(body, link):
    body.focus_found.clear()
    assert mark_of(shot_of("Li", body, link).data) == "Li"


@pytest.mark.parametrize("moment", ["focusing", "between tries"])
@pytest.mark.parametrize("how", ["cancelled", "closed"])
def test_a_shot_that_was_given_up_never_fires(body, moment, how):
    body.focus_found.clear()
    body.busy_presses = presses = int(moment == "between tries")
    with linked(quick_canon(body, busy_s=60, focus_s=0 if presses else 60)) as link:
        request = link.shoot()
        until(lambda: body.full_presses if presses else body.pressed)
        link.cancel(request) if how == "cancelled" else link.close()
        body.focus_found.set()
        link.close()
        until(lambda: not any(each.name == "camera driver" for each in threading.enumerate()))
    assert (body.full_presses, body.shots, body.pressed) == (presses, 0, set())


def test_a_thread_that_was_abandoned_in_a_press_does_not_go_on_to_fire(body):
    with linked(quick_canon(body), replace(QUICK, patience_s=2)) as link:  # less than the driver's 2.5
        body.hang_at = eos.PRESS
        with pytest.raises(CameraError, match="does not answer"):
            shot_of("Li", body, link)
        body.resume.set()
    until(lambda: not any(each.name == "camera driver" for each in threading.enumerate()))
    assert body.full_presses == 0


def test_a_busy_release_does_not_fire_a_second_time(body):
    body.values[eos.FOCUS], body.busy_releases = eos.MANUAL_FOCUS, 1
    with linked(quick_canon(body)) as link:
        assert [mark_of(shot_of(name, body, link).data) for name in ("Li", "Wang")] == ["Li", "Wang"]
        assert (body.shots, list(link.strays)) == (2, [])


def test_a_pulled_cable_is_noticed_while_idle_and_the_protocol_applied_again(body, link):
    body.cable.unplug()
    assert "check its cable" in str(until(lambda: link.status.trouble))
    body.values[eos.ISO] = 0x58
    body.cable.plugged = True
    assert setup_of(shot_of("Li", body, link)).iso == "200"


@pytest.mark.parametrize("moment", [eos.PRESS, eos.RELEASE, eos.PARTIAL_OBJECT])
def test_a_cable_pulled_in_mid_shot_never_gives_that_photo_to_the_next_patient(body, link, moment):
    body.pull_cable_at = moment
    with pytest.raises(CameraError, match="check its cable"):
        shot_of("Li", body, link)
    body.cable.plugged = True
    assert mark_of(shot_of("Wang", body, link).data) == "Wang"
    assert [mark_of(stray.data) for stray in link.strays] == ["Li"] * (body.shots - 1)


def test_a_late_file_is_a_stray(body):
    with linked(quick_canon(body, file_s=0.5)) as link:
        body.late_shots = 1
        with pytest.raises(CameraError, match="No photo came"):
            shot_of("Li", body, link)
        assert mark_of(shot_of("Wang", body, link).data) == "Wang"
        assert [mark_of(stray.data) for stray in link.strays] == ["Li"]


def test_a_finger_on_the_body_makes_a_stray(body, link):
    body.sitter = "nobody asked"
    body.fire()
    assert mark_of(shot_of("Li", body, link).data) == "Li"
    assert mark_of(until(lambda: link.strays)[0].data) == "nobody asked"


def test_a_hung_body_is_given_up_and_its_photo_kept_when_it_wakes(body):
    with linked(quick_canon(body), replace(QUICK, patience_s=3)) as link:
        body.hang_at = eos.PARTIAL_OBJECT
        with pytest.raises(CameraError, match="does not answer"):
            shot_of("Li", body, link)
        body.resume.set()
        assert mark_of(shot_of("Wang", body, link).data) == "Wang"
        assert {mark_of(stray.data) for stray in until(lambda: link.strays)} == {"Li"}


def test_without_live_view_the_nurse_is_told_and_can_still_shoot(body):
    body.live_view_enabled = False
    with linked(quick_canon(body, no_frame_s=0.05)) as link:
        link.watch(body, True)
        assert "no live view" in str(until(lambda: link.status.warning))
        assert mark_of(shot_of("Li", body, link).data) == "Li"


@pytest.mark.parametrize("level", [0, 5], ids=["low", "a quarter"])
def test_a_low_battery_warns_and_shooting_goes_on(body, link, level):
    assert link.status.warning is None
    body.change(eos.BATTERY, level)
    assert "battery is low" in str(until(lambda: link.status.warning))
    assert link.status.ready


def test_a_camera_of_another_make_is_let_go(body):
    body.maker = "Another Corp."
    with linked(quick_canon(body)) as link:
        assert "No camera is found" in str(link.status.trouble)
        assert body.values[eos.ISO] == eos.AFTER_A_DAY_OUT[eos.ISO]


def test_a_canon_that_the_driver_does_not_list_is_found(body, tmp_path, monkeypatch):
    from devices.cameras import canon_usb

    for number, vendor in {4: "18d1", 15: "04a9"}.items():
        (device := tmp_path / "usb" / f"1-{number}").mkdir(parents=True)
        for name, value in {"busnum": 1, "devnum": number, "idVendor": vendor}.items():
            (device / name).write_text(f"{value}\n")
    (tmp_path / "usb" / "1-4:1.0").mkdir()  # an interface, which has none of these
    monkeypatch.setattr(canon_usb, "USB_DEVICES", tmp_path / "usb")
    phone, canon, unknown = ((canon_usb.UNLISTED, f"usb:001,{number:03}") for number in (4, 15, 16))
    nikon, listed = ("Nikon DSC D750", "usb:001,017"), ("Canon EOS 1200D", "usb:001,018")
    assert canon_usb.likely_canons([phone, canon, unknown, nikon, listed]) == [listed, canon, unknown]


def test_the_drivers_name_for_an_unlisted_camera_is_still_the_same(body):
    import gphoto2

    from devices.cameras.canon_usb import UNLISTED

    (models := gphoto2.CameraAbilitiesList()).load()
    assert models.lookup_model(UNLISTED) >= 0


def test_on_macos_the_nurse_is_sent_to_a_watched_folder(body, monkeypatch):
    from devices.cameras.canon_usb import explain

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        notice = explain(-53).notice
    assert "watched folder" in str(notice.message) and notice.remedy is None


def test_the_drivers_codes_become_things_to_do(body):
    from devices.cameras.canon_usb import explain

    assert "plug in" in str(explain(-105))
    assert "cable" in str(explain(-7)) and "cable" in str(explain(-52))
    assert "Another program" in str(explain(-53))


@pytest.mark.parametrize("exit_code", [0, 1])
def test_the_desktop_is_asked_to_release_the_camera(body, tmp_path, monkeypatch, exit_code):
    from devices.cameras.canon_usb import explain

    (tmp_path / "gio").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\nexit {exit_code}\n')
    (tmp_path / "gio").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    release = explain(-53).notice.remedy.act
    if exit_code:
        with pytest.raises(CameraError, match="eject it"):
            release()
    else:
        release()
    assert (tmp_path / "asked").read_text() == "mount -s gphoto2\n"


IN_CHINESE = """
import sys
from pathlib import Path
import gphoto2
from PySide6.QtCore import QCoreApplication, QLocale
from tests.devices.cameras.bench import DS01_B, linked, quick_canon, setup_of, simulated_body

application = QCoreApplication()
print(gphoto2.gp_result_as_string(-105).isascii())
with simulated_body(Path(sys.argv[1])) as body, linked(quick_canon(body)) as link:
    print(DS01_B.deviations(setup_of(link.shoot().result(30))), QLocale.system().name())
"""


def test_a_chinese_locale_translates_nothing_but_the_window(body, tmp_path):
    if not shutil.which("localedef"):
        pytest.skip("no localedef to build a Chinese locale with")
    # The C locale's definitions under a Chinese name: messages go by the name, and it builds in a moment.
    subprocess.run(["localedef", "-i", "C", "-f", "UTF-8", tmp_path / "zh_CN.UTF-8"], check=True)
    chinese = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "zh_CN.UTF-8", "LANGUAGE": "zh_CN"}
    command = [sys.executable, "-c", IN_CHINESE, tmp_path]
    done = subprocess.run(
        command, env=chinese, cwd=FOLDER.parent, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.splitlines() == ["False", "[] zh_CN"], done.stderr
