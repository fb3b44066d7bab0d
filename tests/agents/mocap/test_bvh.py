"""Reading BVH: its mathematics, the liberties that writers take, and its limits."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leitai_agents.mocap import bvh
from leitai_agents.mocap.bvh import read_bvh
from leitai_combat.errors import InputError

ARM = """HIERARCHY
ROOT Upper Arm
{
    OFFSET 9 9 9
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    JOINT Fore Arm
    {
        OFFSET 0 2.5 0
        CHANNELS 3 Xrotation Zrotation Yrotation
        End Site
        {
            OFFSET 0 1 0
        }
    }
}
MOTION
Frames: 2
Frame Time: .5
1.5 0 0 0 0 0 90 90 0
1.5 0 0 90 90 0 0 0 0
"""
TIPS = [[0.5, 2.5, 0], [1.5, 0, 3.5]]


def tips(clip):
    return clip.track(2, clip.values).position


def test_rotations_apply_in_the_listed_order_and_the_root_offset_is_replaced(save):
    clip = read_bvh(save(ARM))
    assert [joint.name for joint in clip.joints] == ["Upper Arm", "Fore Arm", ""]
    assert (clip.frame_time, clip.notes) == (0.5, ())
    np.testing.assert_allclose(tips(clip), TIPS, atol=1e-12)


SPELLINGS = {
    "CRLF": ARM.replace("\n", "\r\n"),
    "CR": ARM.replace("\n", "\r"),
    "mixed line ends": ARM.replace("\n", "\r\n", 9),
    "byte-order mark": ARM.encode("utf-8-sig"),
    "UTF-16": ARM.encode("utf-16"),
    "code page": ARM.replace("Fore", "Före").encode("cp1252"),
    "another code page": ARM.replace("Fore", "前腕・左").encode("shift_jis"),
    "lower case": ARM.lower(),
    "tabs and blank lines": ARM.replace(" ", "\t ").replace("\n", " \n\n"),
    "brace after the name": ARM.replace("Arm\n{", "Arm {").replace("Site\n        {", "Site{"),
    "named end site": ARM.replace("End Site", "End Hand Tip"),
    "loose colons": ARM.replace("Frames: ", "Frames : ").replace("Time: ", "Time:"),
    "decimal commas": ARM.replace(".", ","),
    "exponents": ARM.replace("90", "9.0e+001"),
    "comments": "# exported\n" + ARM.replace("MOTION", "MOTION # two frames") + "# end\n",
    "wrapped frames": ARM.replace("1.5 0 0 ", "1.5 0 0\n"),
    "end-of-file mark": ARM + "\x1a",
    "padded with zeros": ARM + "\0" * 500,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_changes_nothing(save, spelling):
    np.testing.assert_allclose(tips(read_bvh(save(SPELLINGS[spelling]))), TIPS, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Fuß", "cp1252"),
        ("Cœur é", "cp1252"),
        ("Fuß", "utf-8"),
        ("左ひじ", "utf-8"),
        ("妓凑胺锅", "utf-8"),
        ("左ひじ", "utf-16"),
    ],
)
def test_a_name_is_read_as_it_was_written(save, name, encoding):
    clip = read_bvh(save(ARM.replace("Fore Arm", name).encode(encoding)))
    assert clip.joints[1].name == name


@pytest.mark.parametrize("declared", [0, 1, 3, 6])
def test_a_slightly_wrong_frame_count_is_noted_and_every_frame_is_read(save, declared):
    clip = read_bvh(save(ARM.replace("Frames: 2", f"Frames: {declared}")))
    assert len(clip.values) == 2
    assert f"says {declared} frames, but there are 2" in clip.notes[0]


def test_a_last_line_that_was_cut_short_is_left_out(save):
    clip = read_bvh(save(ARM + "1.5 0"))
    assert (len(clip.values), clip.notes) == (2, ("line 21 is cut short, and was left out",))


FAULTS = {
    "not a BVH file.*nothing": "",
    "not a BVH file.*PNG": b"\x89PNG\r\n\x1a\n\0\0",
    "line 8: expected a number, but found 'two'": ARM.replace("2.5", "two"),
    "line 9: unknown channel 'wrotation'": ARM.replace("3 Xrot", "3 Wrot"),
    "line 9: the channel zrotation is given twice": ARM.replace("3 Xrot", "3 Zrot"),
    "line 15: expected OFFSET .* found 'MOTION'": ARM.replace("}\nMOTION", "MOTION"),
    "line 18: Frame Time is in seconds": ARM.replace(": .5", ": 30"),
    "line 19: 8 numbers, for 9 channels": ARM.replace("90 90 0\n", "90 90\n"),
    "line 20: expected a number, but found 'nan'": ARM.replace("0 90 90 0 0", "0 nan 90 0 0"),
    "line 19: expected a number, but found '1e300'": ARM.replace("1.5", "1e300"),
    "no frames": ARM[: ARM.index("1.5")],
    "says 200 frames, but there are 2; if the file is whole": ARM.replace("s: 2", "s: 200"),
    "limit of 200000": ARM.replace("s: 2", "s: 999999999"),
    "limit of 64 levels": "HIERARCHY ROOT a {" + "JOINT b {" * 100_000,
    "limit of 1024 joints": "HIERARCHY ROOT a {" + "JOINT b { }" * 2000,
    "hierarchy is past the limit of 1 MB": "HIERARCHY" + " " * 2**21 + "ROOT",
    "limit of 9216 numbers": ARM + "0 " * 100_000,
    "more lines than": ARM + "0\n" * 1_000_000,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_file_and_line(save, message):
    with pytest.raises(InputError, match=rf"clip\.bvh: .*{message}"):
        read_bvh(save(FAULTS[message]))


def test_a_file_past_the_size_limit_or_missing_is_refused(tmp_path):
    with (tmp_path / "huge.bvh").open("wb") as file:
        file.truncate(bvh.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        read_bvh(tmp_path / "huge.bvh")
    with pytest.raises(InputError, match="cannot be read"):
        read_bvh(tmp_path / "missing.bvh")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, database=None)
@given(st.integers(0, len(ARM)), st.integers(0, 30), st.text("{}#:,.-e019 \nX", max_size=4))
def test_any_damage_gives_a_finite_clip_or_an_input_error(save, at, removed, inserted):
    try:
        clip = read_bvh(save(ARM[:at] + inserted + ARM[at + removed :]))
    except InputError:
        return
    assert np.isfinite(clip.track(len(clip.joints) - 1, clip.values).position).all()
