"""Bringing stored records up to date as they are read, so that no other code knows older ones.

The first release had two fighters, in a ring, with no teams and no flinches, and one count for all
who were down. Every hit counted in full, and nobody tired. Each function takes plain data, as
decoded, and adds in place what that release left out. What it does not recognise is left for the
reader's own checks.
"""

_KITS = ("#cc1a1f", "#1a4cd1")
_FLAWS = ("arm_punch", "slap", "two_handed", "spoiled")
_PARTS = {"head": "head", "chest": "thorax", "feet": ("left_foot", "right_foot")}


def migrate_entry(entry: object) -> object:
    """One entry of a replay."""
    match entry:
        case {"channel": "scene", "seats": list(seats), "rules": dict(rules)}:
            _fill(rules, arena="ring", stamina={"steady_power": 1000.0, "weakest": 1.0})
            _fill(rules.get("hits"), full_speed=0.0, **dict.fromkeys(_FLAWS, 1.0))
            for number, seat in enumerate(seats):
                _fill(seat, team=number, colour=_KITS[number % len(_KITS)], **_PARTS)
        case {"channel": "events", "events": list(events)}:
            for event in events:
                _add_winners(event)
        case {"referee": {"standing": {"cards": list(cards)} as standing} as referee}:
            _fill(referee, flinches=[{} for _ in cards])
            for card in cards:
                if isinstance(card, dict) and card.get("down"):
                    _fill(card, count={"ends": standing.get("count_ends")})
    return entry


def migrate_result(result: object) -> object:
    """A bout's result, in a tournament's store or a saved bout's label."""
    match result:
        case {"fighters": list(fighters)}:
            _add_teams(fighters)
            _add_winners(result)
    return result


def migrate_label(label: object) -> object:
    """What a server lists of a saved bout."""
    match label:
        case {"listing": {"seats": list(seats)} as listing, "ended": dict(ended)}:
            _fill(listing, arena="ring")
            _add_teams(seats)
            _add_winners(listing.get("verdict"))
            migrate_result(ended.get("result"))
    return label


def _add_teams(seats: list[object]) -> None:
    for number, seat in enumerate(seats):
        _fill(seat, team=number)


def _add_winners(verdict: object) -> None:
    match verdict:
        case {"winner": winner}:
            _fill(verdict, winners=[] if winner is None else [winner])


def _fill(record: object, **fields: object) -> None:
    """Set those of `fields` that are missing or empty."""
    if isinstance(record, dict):
        record |= {key: new for key, new in fields.items() if record.get(key) in (None, "", [])}
