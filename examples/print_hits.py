"""Prints the hits of a server's newest bout as they land. Run `leitai serve --demo` first."""

import sys

import leitai

try:
    with leitai.connect(*sys.argv[1:]) as server:  # the server's URL, if it is not the default one
        if not (bouts := server.bouts()):
            sys.exit("The server has no bout yet.")
        names = [seat.strategy for seat in bouts[-1].seats]
        with server.watch(bouts[-1].bout) as stream:
            for item in stream:
                if isinstance(item, leitai.Hit):
                    blow = f"{item.striker} on the {item.part} at {item.speed:.1f} m/s"
                    print(f"{item.time:6.2f} s  {names[item.by]}: {blow}")
                elif isinstance(item, leitai.Verdict):
                    print("No winner" if item.winner is None else f"{names[item.winner]} wins")
except leitai.InputError as error:  # such as that no server answers
    sys.exit(str(error))
