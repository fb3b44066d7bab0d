"""Taking a bot to a server. Its code runs here, and only its strategy is uploaded."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from leitai.client.blocking import Client, Seat
from leitai_agents.strategy.schema import Bot, without_script
from leitai_combat.errors import InputError
from leitai_server.bot import ScriptRunner
from leitai_server.corner import corner_random
from leitai_server.relay import RelayedCorner
from leitai_server.result import Result

DEADLINE = 600.0
"""The most that a server allows, so that a bot may stop in a debugger."""


def play_seat(bot: Bot, seat: Seat) -> Result:
    """Run the bot afresh, to the end of the bout."""

    def ask(method: str, /, *arguments: Any, **keywords: Any) -> Any:
        return getattr(seat, method)(*arguments, **keywords)

    act, random = ScriptRunner(bot.script), None
    for seen in seat:
        assert seat.scene is not None
        random = random or corner_random(seat.scene.seed, seen.seat)
        act(RelayedCorner(seen, seat.moves, random, ask))
    return seat.result


def challenge(server: Client, bot: Bot, opponent: str, number: int, **options: Any) -> Result:
    """Start a bout with the bot in seat `number`. If the bot fails, the bout is stopped."""
    fighters: list[Any] = [opponent]
    fighters.insert(number, without_script(bot))
    ticket = server.create(*fighters, remote=[number], deadline=DEADLINE, **options)
    try:
        with server.sit(ticket.bout, number, ticket.tokens[number]) as seat:
            return play_seat(bot, seat)
    except BaseException:
        with suppress(InputError):  # it is over, or the server has gone
            server.stop(ticket.bout)
        raise


def join(server: Client, bot: Bot, bout: str, number: int, token: str | None) -> Result:
    """Take a seat in a bout that waits for it."""
    with server.sit(bout, number, token, without_script(bot)) as seat:
        return play_seat(bot, seat)


def attend(server: Client, bot: Bot) -> Iterator[Result | str]:
    """Take each seat that is kept for this player. A bout with no result gives its reason."""
    for seat in server.seats(without_script(bot)):
        try:
            yield play_seat(bot, seat)
        except InputError as error:
            if seat.ended is None or seat.ended.result is not None:
                raise
            yield str(error)
