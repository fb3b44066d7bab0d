import unicodedata

import pytest

from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name, printable


@pytest.mark.parametrize(
    "name",
    [
        "山田\u3000太郎",
        "Jean\u00a0Paul",
        "می\u200cشود",
        "👩\u200d👩\u200d👧",
        "שלום\u200f 2",
        "x" * 64,
    ],
)
def test_ordinary_names_in_any_script_are_kept(name):
    assert check_name(f" {name}\u3000", "name") == name


def test_a_decomposed_name_is_composed():
    assert check_name(unicodedata.normalize("NFD", "Zoë 한글"), "name") == "Zoë 한글"


@pytest.mark.parametrize(
    "name", ["", " \u200b", "a\nb", "a\x1b[2J", "a\x9bb", "a\u202eb", "\udc80", "x" * 65, 3]
)
def test_other_names_are_refused_in_harmless_words(name):
    with pytest.raises(InputError, match=r"^team: ") as error:
        check_name(name, "team")
    assert str(error.value).isprintable()


def test_control_codes_are_spelled_out_and_all_else_is_kept():
    assert printable("山\u3000田\n\x1b[2J\r\x9b\u202e") == "山\u3000田\n\\x1b[2J\\r\\x9b\\u202e"
