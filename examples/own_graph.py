"""A graph authored in Python, and a coach who calls the shots from the corner."""

import leitai

drive = {"root_turn": -15, "root_forward": 0.06, "left_hand": [0.95, 0.04, 1.47]}
back = {"left_hand": [0.35, 0.08, 1.4]}
graph = leitai.make_graph(
    "double jab",
    extends="boxing",
    moves={
        "double_jab": {
            "striker": "left_hand",
            "target": "head",
            "forward": 0.5,
            "times": [0.12, 0.16, 0.34, 0.46, 0.5, 0.72],
            "keys": [drive, drive, back, drive, drive, {}],
        }
    },
)
jabber = leitai.load_strategy("guard").changed(
    name="jabber", graph={"source": graph}, style={"distance": 0.95}
)


def coach(corners: list[leitai.Corner]) -> None:
    red = corners[0]
    seen = red.observation
    if red.move == "guard" and seen.time % 2 < 0.01 and seen.me.distance_to(seen.opponent) < 1.2:
        red.request("double_jab", "body_cross")


result = leitai.fight(jabber, "guard", seconds=12, coach=coach)
for hit in result.hits:
    print(f"{hit.time:6.2f} s  {hit.striker} on the {hit.part} at {hit.speed} m/s")
print(f"{result.fighters[0].thrown} thrown, {result.fighters[1].blocks} blocked")
