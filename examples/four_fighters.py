"""Two against two. Leave `teams` out, and each fights for itself."""

import leitai

result = leitai.fight("balanced", "scripted", "brawler", "scripted", teams="2v2", seconds=6)

for seat, card in enumerate(result.fighters):
    struck = sorted({hit.on for hit in result.hits if hit.by == seat})
    print(f"seat {seat}, team {card.team}: {card.strategy} landed {card.landed}, on {struck}")
print("winners:", result.winners)
