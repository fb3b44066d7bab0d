import { Lobby } from "./lobby/lobby.ts";
import { Controls } from "./overlay/controls.ts";
import { element } from "./overlay/dom.ts";
import { showNotice } from "./overlay/notice.ts";
import { complain } from "./overlay/toast.ts";
import { describeWait } from "./overlay/waits.ts";
import { Pad } from "./pad/pad.ts";
import { currentRoute, takeSecret } from "./route.ts";
import type { Screen } from "./screen.ts";
import { keepKey, keepToken } from "./server/keyring.ts";
import { Session } from "./server/session.ts";
import { Tuner } from "./server/tuner.ts";

/** Join the screen to the page's own server, with the lobby, a bout's controls and a seat's pad. */
export function goOnline(screen: Screen): void {
  const session: Session = new Session(refresh, (message) => tuner.receive(message));
  const tuner = new Tuner(session, refresh, () => screen.engrossed);
  const [lobby, controls, pad] = [new Lobby(session), new Controls(session, tuner), new Pad()];

  function refresh(): void {
    tuner.tune();
    screen.show(tuner.tape);
    screen.seat = tuner.seat;
    pad.attach(tuner.tape?.live ? tuner.seat : undefined);
    lobby.update(tuner.inLobby);
    controls.update();
    showNotice(describeWait(session, tuner));
  }

  function arrive(): void {
    const { bout, seat } = currentRoute();
    const [token, key] = [takeSecret("token"), takeSecret("key")];
    if (key && bout && seat !== undefined) keepKey(bout, seat, key);
    if (token && session.ready) session.signIn(token).catch(complain);
    else if (token) keepToken(token);
    refresh();
  }

  element("brand", HTMLAnchorElement).href = "#lobby";
  screen.inspector.onWanting = () => tuner.fetchNotes();
  addEventListener("hashchange", arrive);
  arrive();
}
