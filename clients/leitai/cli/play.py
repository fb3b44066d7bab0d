"""`leitai play`: a bot on a server."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from json import dumps
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from leitai.cli.fight import print_scorecard
from leitai_combat.errors import InputError, check_range
from leitai_combat.files.names import printable

if TYPE_CHECKING:
    from leitai_server.result import Result


def play(
    bot: str,
    url: str = "http://127.0.0.1:8642/",
    /,
    *,
    token: Annotated[str | None, Parameter(env_var="LEITAI_TOKEN")] = None,
    against: str | None = None,
    seat: int = 0,
    seed: int | None = None,
    seconds: float | None = None,
    rules: str | None = None,
    realtime: bool = False,
    bout: str | None = None,
    seat_token: str | None = None,
    json: bool = False,
) -> None:
    """Take a bot to a server. Its code runs on this machine.

    With a player's token, it takes each seat that is kept for that player, until the server
    closes. With the operator's, it starts one bout.

    Parameters
    ----------
    bot
        A Python file with `def act(corner)`.
    url
        The one that `leitai serve` or `leitai tournament` printed.
    token
        A player's or the operator's, unless the URL has it or the server is your own.
    against
        Start one bout against this strategy. For the operator, it is scripted by default.
    seat
        The bot's seat, from 0.
    seed
        For a bout that it starts. In lockstep, a seed gives the bout that `leitai fight` does.
    seconds
        The length of that bout.
    rules
        A TOML file of changes to its rules.
    realtime
        Keep that bout to the clock, for spectators, and never wait for the bot.
    bout
        Take a seat in this bout, which someone else started and which waits for it.
    seat_token
        That seat's token.
    json
        Print each result as a line of JSON, and nothing else.
    """
    from leitai.client import connect, playing
    from leitai_agents.strategy.schema import Bot, load_strategy

    if not isinstance(fighter := load_strategy(bot), Bot):
        raise InputError(
            f"{bot}: is a strategy; a bot is a .py file, as `leitai new mine.py` writes"
        )
    starts = realtime or any(option is not None for option in (against, seed, seconds, rules))
    if bout is not None and starts:
        raise InputError("--bout: takes a seat in a bout whose opponent, seed and rules are set")
    if bout is None and seat_token is not None:
        raise InputError("--seat-token: goes with --bout")
    results: Iterable[Result | str]
    output = sys.stdout
    with connect(url, token) as server, redirect_stdout(sys.stderr if json else output):
        if bout is not None:
            results = [playing.join(server, fighter, bout, seat, seat_token)]
        elif (player := server.player()) and not starts:
            print(printable(f"Waiting for the bouts of {player}."), file=sys.stderr, flush=True)
            results = playing.attend(server, fighter)
        else:
            check_range("seat", seat, 0, 1)
            mode = "realtime" if realtime else "lockstep"
            options = {"seed": seed, "seconds": seconds, "rules": rules, "mode": mode}
            results = [playing.challenge(server, fighter, against or "scripted", seat, **options)]
        for result in results:
            if isinstance(result, str):
                print(printable(result), file=sys.stderr)
            elif json:
                print(dumps(result.to_dict()), file=output, flush=True)
            else:
                print_scorecard(result)
