"""A bot that brings its own graph, and answers each jab. Run `leitai serve` first."""

import math
import sys

import leitai

turn = {"root_turn": 30, "spine_twist": 5, "spine_side": -15, "neck_turn": 5}
drive = {"root_turn": 65, "root_forward": 0.1, "spine_twist": 30, "neck_turn": -55}
drive |= {"right_hand": [1.0, 0.0, 1.45]}
keys = {"times": [0.12, 0.24, 0.6], "keys": [turn, drive, {}]}
counter = keys | {"striker": "right_hand", "target": "head", "forward": 0.4}
graph = leitai.make_graph("counters", extends="boxing", moves={"counter": counter})
bot = leitai.load_strategy("guard").changed(name="counter bot", graph={"source": graph})

try:
    with leitai.connect(*sys.argv[1:]) as server:  # the server's URL and a token, if it needs them
        ticket = server.create("guard", "scripted", remote=[0], seconds=10, seed=1, mode="lockstep")
        with server.sit(ticket.bout, 0, ticket.tokens[0], strategy=bot) as seat:
            for seen in seat:
                jabbing = math.hypot(*seen.opponent.velocities["left_hand"]) > 2
                if jabbing and seen.senses["incoming_speed"] > 1.5 and seen.move == "guard":
                    seat.request("counter")
except leitai.InputError as error:  # such as that no server answers
    sys.exit(str(error))

mine = seat.result.fighters[0]
print(f"{mine.thrown} counters thrown, {mine.landed} landed, {mine.score} points")
