"""`leitai new` and `leitai check`: starting and validating the files that people write."""

from pathlib import Path

from leitai_combat.errors import InputError


def new(name: str, /, *, from_: str = "balanced") -> None:
    """Write a commented strategy file to start from.

    Parameters
    ----------
    name
        The new strategy's name or path. ".toml" is added if it is missing.
    from_
        The built-in strategy or the file whose values it starts with.
    """
    from leitai_agents.strategy import load_strategy
    from leitai_agents.template import write_out

    if not Path(name.strip()).name:
        raise InputError("name: must not be empty")
    path = Path(name.strip())
    path = path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml")
    text = write_out(load_strategy(from_))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: exists already, and was left as it is") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    print(f"Wrote {path}. Try it: leitai fight {path} balanced")


def check(file: str, /, *, rules: Path | None = None) -> None:
    """Validate a strategy or a rules file, and say what it amounts to.

    Parameters
    ----------
    file
        A strategy or rules file, or the name of a built-in strategy.
    rules
        The rules under which to work out a strategy's planning budget.
    """
    from leitai_agents.planner.budget import budget
    from leitai_agents.strategy import Strategy, load_strategy
    from leitai_combat.rules import Rules, load_rules
    from leitai_combat.scene import TICK
    from leitai_combat.settings import read_table

    laws = load_rules(rules)
    keys = read_table(Path(file)).keys() if Path(file).suffix else set()
    if len(keys & set(Rules.__struct_fields__)) > len(
        keys & {"extends", *Strategy.__struct_fields__}
    ):
        laws = load_rules(file)
        print(
            f"{file}: valid rules: {laws.rounds} x {laws.round_seconds:g} s in a "
            f"{laws.ring_size:g} m ring, {laws.planning.steps_per_second} planning steps a second"
        )
        return

    strategy = load_strategy(file)
    ticks, steps, rollouts = budget(strategy, laws)
    wish, given = strategy.planner.rollouts_per_second, rollouts / (ticks * TICK)
    plans = f"{rollouts} rollouts of {steps * TICK:g} s every {ticks * TICK:g} s"
    print(f"{file}: valid strategy {strategy.name!r}: {plans if rollouts else 'no planner'}")
    if wish * steps > laws.planning.steps_per_second:
        print(f"It asks for {wish} rollouts a second, and the rules allow {given:.0f}.")
    elif wish and not rollouts:
        print(f"{wish} rollouts a second are too few to plan with, so it will only hold its guard.")
