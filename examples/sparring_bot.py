"""A bot that boxes at the end of its reach. Try `leitai fight sparring_bot.py scripted`."""

REACH = 1.0  # metres between the hips at which a jab lands

rest_until = 0.0


def act(corner):
    global rest_until
    seen = corner.observation
    if not seen.boxing or corner.move != "guard":
        return

    distance = seen.senses["distance"]
    closing = min(max(3 * (distance - REACH + 0.05), -0.4), 0.7)
    corner.steer(forward=closing, left=0, seconds=0.04)

    if seen.senses["incoming_speed"] > 2 and distance < REACH + 0.2:
        low = seen.senses["incoming_height"] < 1.3
        corner.request("low_block" if low else "high_block", "cross")
    elif distance < REACH and seen.time >= rest_until:
        head = seen.opponent.place("head")[2]
        hands = min(seen.opponent.place(hand)[2] for hand in seen.opponent.body.hands)
        guard_is_high = hands > head - 0.15
        corner.request(*(("body_jab", "cross") if guard_is_high else ("jab", "cross")))
        rest_until = seen.time + corner.random.uniform(0.6, 1.1)
