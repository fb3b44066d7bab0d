import re
from pathlib import Path

import leitai

ROOT = Path(__file__).parents[2]


def test_the_public_names_are_these():
    assert " ".join(leitai.__all__) == (
        "Block Body Branch ControlGraph Controller Corner EnvStep Fall Features Foul Hit "
        "InputError Observation Out Pose Replay Restart Result Rise Rules Sampler Scorecard "
        "Shadow Strategy Verdict ablate connect connect_async dataset export fight fork gym_env "
        "load_body load_graph load_replay load_rules load_strategy make_graph parallel_env "
        "register_controller register_sampler register_term report save_policy tournament tune "
        "vector_env"
    )
    assert dir(leitai) == leitai.__all__


def test_each_is_what_it_is_called_and_each_function_is_documented():
    assert [getattr(leitai, name).__name__ for name in leitai.__all__] == leitai.__all__
    assert all(getattr(leitai, name).__doc__ for name in leitai.__all__ if name[0].islower())


def test_the_manual_and_the_examples_use_only_public_names():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    used = set(re.findall(r"(?<![\w./-])leitai\.([A-Z]\w+|\w+(?=\())", text))
    assert {"fight"} < used <= set(leitai.__all__)
