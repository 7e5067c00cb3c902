from itertools import groupby, pairwise

from hypothesis import given
from hypothesis import strategies as st

from app.capture.coach import HOLD_STILL, READ_S, REST, REST_S, STEADY_S, TIRED_S, TREMOR_S, Coach
from models.quality import Inspection, Problem
from models.subject import Square, Subject
from resources.language import Text

FPS = 10
NOBODY = Inspection(None, (Problem("nothing_there", Text("Nobody")),))


def seen(*codes, left=0.3):
    subject = Subject("tongue", Square(left, 0.3, 0.4, 0.6), None, None)
    return Inspection(subject, tuple(Problem(code, Text(code)) for code in codes))


def watch(frames, view="tongue"):
    coach = Coach(view)
    return [coach.see(frame, number / FPS) for number, frame in enumerate(frames)]


def fired_at_s(cues):
    return next((number / FPS for number, cue in enumerate(cues) if cue.steadiness >= 1), None)


def test_a_good_and_steady_view_fires_and_not_sooner():
    assert 0.5 + STEADY_S <= fired_at_s(watch([NOBODY] * 5 + [seen()] * 20)) <= 0.6 + STEADY_S


def test_a_trembling_tongue_is_shot_a_little_later():
    trembling = [seen(*["motion"] * (n % 5 == 2), left=0.3 + n % 2 * 0.05) for n in range(40)]
    assert fired_at_s(watch(trembling)) == TREMOR_S


def test_a_moving_face_is_not_shot():
    assert fired_at_s(watch([seen(left=0.3 + n % 2 * 0.05) for n in range(40)], "face")) is None


def test_one_odd_frame_changes_nothing():
    frames = [seen("blurred" if n % 4 == 3 else "covered") for n in range(50)]
    assert {cue.instruction for cue in watch(frames)} == {Text("covered")}


def test_a_lasting_change_comes_through():
    assert watch([seen("covered")] * 20 + [seen("blurred")] * 7)[-1].instruction == Text("blurred")


@given(st.lists(st.tuples(st.sampled_from([NOBODY, seen(), seen("a"), seen("b")]), st.integers(1, 9))))
def test_an_instruction_can_be_read_and_a_bad_frame_never_fires(runs):
    frames = [frame for frame, count in runs for _ in range(count)]
    cues = watch(frames, "face")
    assert all(frame.ok for frame, cue in zip(frames, cues, strict=True) if cue.steadiness >= 1)
    spells = [list(spell) for _, spell in groupby(cues, lambda cue: cue.instruction)]
    for spell, following in pairwise(spells):
        assert len(spell) / FPS >= READ_S or following[0].steadiness >= 1


def test_a_tongue_held_out_must_rest_before_it_is_shot():
    out = [seen("blurred")] * int(TIRED_S * FPS + 2) + [seen()] * 20
    assert fired_at_s(watch(out)) is None
    assert watch(out)[-1].instruction == REST
    assert watch(out + [NOBODY] * FPS + [seen()] * 20)[-1].instruction == REST
    assert watch(out + [NOBODY] * int(REST_S * FPS + 2) + [seen()] * 20)[-1].instruction == HOLD_STILL


def test_a_face_needs_no_rest():
    assert REST not in {cue.instruction for cue in watch([seen("blurred")] * 100, "face")}


def test_two_good_frames_far_apart_are_not_a_steady_view():
    coach = Coach("face")
    assert [coach.see(seen(), at_s).steadiness for at_s in (0, 5)] == [0, 0]
