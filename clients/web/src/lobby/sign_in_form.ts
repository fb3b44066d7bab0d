import { element, setText } from "../overlay/dom.ts";
import type { Session } from "../server/session.ts";
import { forgetAll, holdsAny, onForgotten } from "../server/tokens.ts";

/** Signing in with a token, and out again. */
export class SignInForm {
  #form = element("sign-in", HTMLFormElement);
  #token = element("token", HTMLInputElement);

  constructor(private session: Session) {
    element("sign-out").onclick = () => {
      forgetAll();
      startAfresh();
    };
    onForgotten(startAfresh);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      setText(element("sign-in-refusal"), "");
      session.signIn(this.#token.value.trim()).then(
        () => this.#form.reset(),
        (error: Error) => setText(element("sign-in-refusal"), error.message),
      );
    };
  }

  update(): void {
    const { access } = this.session;
    this.#form.hidden = access?.role !== "viewer" || access.read_only;
    element("identity").hidden = !holdsAny() || !access;
    setText(element("who"), access?.player ?? (access?.role === "operator" ? "Operator" : "Guest"));
  }
}

/** A new page has none of the dropped files, seats and notes of whoever has signed out. */
function startAfresh(): void {
  history.replaceState(null, "", "#lobby");
  location.reload();
}
