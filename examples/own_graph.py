"""A graph authored in Python, and a coach who calls the shots from the corner."""

import leitai

drive = {"spine_twist": -25, "left_shoulder_flex": 120, "left_shoulder_out": 45, "left_elbow": 15}
graph = leitai.make_graph(
    "double jab",
    extends="boxing",
    moves={
        "double_jab": {
            "striker": "left_hand",
            "target": "head",
            "forward": 0.5,
            "times": [0.1, 0.16, 0.3, 0.4, 0.46, 0.66],
            "keys": [drive, drive, {"left_elbow": 140}, drive, drive, {}],
        }
    },
)
jabber = leitai.load_strategy("guard").changed(
    name="jabber", graph={"source": graph}, style={"distance": 0.8}
)


def coach(corners: list[leitai.Corner]) -> None:
    red = corners[0]
    seen = red.observation
    if red.move == "guard" and seen.time % 2 < 0.01 and seen.me.distance_to(seen.opponent) < 1.1:
        red.request("double_jab", "body_cross")


result = leitai.fight(jabber, "guard", seconds=12, coach=coach)
for hit in result.hits:
    print(f"{hit.time:6.2f} s  {hit.striker} on the {hit.part} at {hit.speed} m/s")
print(f"{result.fighters[0].thrown} thrown, {result.fighters[1].blocks} blocked")
