import { button, element, inTeamColour, make, refill, setText } from "./dom.ts";
import { copyLink } from "./toast.ts";

interface Invitation {
  corner: string;
  team: number;
  link: string;
}

export interface Notice {
  title: string;
  detail: string;
  busy?: boolean;
  invitations?: Invitation[];
}

/** Put up the card that says why there is no fight on screen, or take it down. */
export function showNotice(notice: Notice | undefined): void {
  element("notice").hidden = !notice;
  if (!notice) return;
  const { title, detail, busy, invitations = [] } = notice;
  setText(element("notice-title"), title);
  setText(element("notice-detail"), detail);
  element("notice-busy").hidden = !busy;
  refill(element("invitations"), invitations, () => invitations.map(invitation));
}

/** Say what the fight on screen is, such as a recording. With no `detail`, take the mark off. */
export function markBout(title: string, detail: string | undefined): void {
  setText(element("recording-title"), title);
  element("recording").hidden = !detail;
  setText(element("recording-detail"), detail ?? "");
}

function invitation({ corner, team, link }: Invitation): HTMLElement {
  const field = Object.assign(make("input", ""), { type: "text", value: link, readOnly: true });
  field.onfocus = () => field.select();
  const label = make("label", "", `Link to the ${corner}`, field);
  return inTeamColour(team, make("div", "invitation", label, button("Copy", () => copyLink(link))));
}
