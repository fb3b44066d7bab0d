import { Lobby } from "./lobby/lobby.ts";
import { Controls } from "./overlay/controls.ts";
import { element } from "./overlay/dom.ts";
import { markBout, showNotice } from "./overlay/notice.ts";
import { showError } from "./overlay/toast.ts";
import { describeRecording, describeWait } from "./overlay/waits.ts";
import { Pad } from "./pad/pad.ts";
import { currentRoute, takeSecret } from "./route.ts";
import { Session } from "./server/session.ts";
import { Subscriber } from "./server/subscriber.ts";
import { keepKey } from "./server/tokens.ts";
import type { Viewer } from "./viewer.ts";

/** Join the viewer to the page's own server, with its lobby, bout controls and seat keys. */
export function goOnline(viewer: Viewer): void {
  const session: Session = new Session(refresh, (message) => subscriber.receive(message));
  const subscriber = new Subscriber(session, refresh, () => viewer.inUse);
  const controls = new Controls(session, subscriber, () => viewer.inspector.shown);
  const [lobby, pad] = [new Lobby(session), new Pad(() => viewer.playhead?.follow())];

  function refresh(): void {
    subscriber.subscribe();
    viewer.show(subscriber.buffer);
    viewer.seat = subscriber.seat;
    pad.attach(subscriber.buffer?.live ? subscriber.seat : undefined);
    lobby.update(subscriber.inLobby);
    controls.update();
    viewer.inspector.savable = new Set(controls.tuned.keys());
    showNotice(describeWait(session, subscriber));
    markBout("Recording", describeRecording(subscriber));
  }

  function arrive(): void {
    const { bout, seat } = currentRoute();
    const [token, key] = [takeSecret("token"), takeSecret("key")];
    if (key && bout && seat !== undefined) keepKey(bout, seat, key);
    if (token && session.ready) session.signIn(token).catch(showError);
    else if (token) session.offered = token;
    refresh();
  }

  element("brand", HTMLAnchorElement).href = "#lobby";
  viewer.inspector.onNoNotes = () => subscriber.fetchNotes();
  addEventListener("hashchange", arrive);
  arrive();
}
