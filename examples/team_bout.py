"""Two against two on the platform, with a bot in the first seat. Run `leitai serve` first."""

import sys

import leitai

try:
    with leitai.connect(*sys.argv[1:]) as server:  # the server's URL and a token, if it needs them
        ticket = server.create(
            *("guard", "scripted", "scripted", "guard"),
            teams="2v2",
            arena="platform",
            remote=[0],
            seconds=8,
            seed=1,
            mode="lockstep",
        )
        with server.sit(ticket.bout, 0, ticket.tokens[0]) as seat:
            for seen in seat:  # the senses are about whichever opponent the fighter faces
                if seen.senses["distance"] > 0.9:
                    seat.steer(forward=0.5, left=0, seconds=0.1)
                elif seen.move == "guard":
                    seat.request("jab", "cross")
except leitai.InputError as error:  # such as that no server answers
    sys.exit(str(error))

for team, colour in enumerate(("red", "blue")):
    members = [fighter for fighter in seat.result.fighters if fighter.team == team]
    print(f"{colour} team: {sum(fighter.score for fighter in members):.1f} points")
print(f"winning seats: {seat.result.winners}")
