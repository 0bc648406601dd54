// The page's own words and buttons over the picture, and its menu.

import { add, download, element, freeMouse, onPress, write } from "../elements.js";

/** @import { Page } from "../page.js" */

const HINT_STAYS = 12_000; // milliseconds

/**
 * Browsers make no click of a finger while another is down, as on the stick.
 * @param {HTMLElement} button @param {() => void} press @param {() => void} [release]
 */
function onHold(button, press, release) {
  button.addEventListener("pointerdown", ({ pointerId }) => {
    button.setPointerCapture(pointerId);
    press();
  });
  button.addEventListener("mousedown", (event) => event.preventDefault()); // takes no focus
  let pointedAt = -Infinity;
  for (const type of ["pointerup", "pointercancel"]) {
    button.addEventListener(type, ({ timeStamp }) => {
      pointedAt = timeStamp;
      release?.();
    });
  }
  // Keyboards and screen readers click with no pointer.
  button.addEventListener("click", ({ timeStamp }) => {
    if (timeStamp - pointedAt <= 100) return;
    press();
    release?.();
  });
}

export class Hud {
  #page;

  /** page.css shows what fits the classes that the body gets here. @param {Page} page */
  constructor(page) {
    this.#page = page;
    const { visit } = page;
    const { theme, pointerSensors, touchSensors, actions } = visit.view.program;
    const { classList } = document.body;
    classList.toggle("has-things", visit.things.length > 0);
    classList.toggle("has-drags", pointerSensors.size > touchSensors.size);
    classList.toggle(
      "carries",
      actions.some(({ term }) => term.kind === "Carry"),
    );
    classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
    addEventListener(
      "pointerdown",
      ({ pointerType }) => classList.toggle("touch", pointerType !== "mouse"),
      true,
    );
    setTimeout(() => classList.add("settled"), HINT_STAYS);
    page.images.addTo(element("logo"), theme.logo);

    // A touch screen has no keys, so each one that a rule waits for is a button too.
    for (const key of visit.keys) {
      const button = add(element("keys"), "button", { textContent: key });
      onHold(
        button,
        () => visit.press(key),
        () => visit.release(key),
      );
    }
    onHold(element("jump"), () => page.jump());
    onPress(element("restart"), () => page.restart());
    onPress(element("capture"), () => page.pointers.capture());
    onPress(element("save"), () => download(`${document.title}.input`, visit.recording.text()));
    onPress(element("open-menu"), () => {
      element("save").hidden = visit.recording.entries === null;
      /** @type {HTMLDialogElement} */ (element("menu")).showModal();
    });
    const mute = element("mute");
    mute.hidden = !page.data.sounds.length;
    onPress(mute, () => {
      const isMuted = mute.getAttribute("aria-pressed") !== "true";
      mute.setAttribute("aria-pressed", `${isMuted}`);
      page.speakers.mute(isMuted);
    });
    this.update();
    element("interface").hidden = false;
  }

  update() {
    const { visit, data } = this.#page;
    const { classList } = document.body;
    const walks = data.entrance.walks && !visit.orbit;
    classList.toggle("walks", walks);
    classList.toggle("orbits", !walks);
    classList.toggle("on-thing", visit.isOnThing);
    if (!walks) freeMouse();
    write(element("message"), visit.message);
  }

  /** Tells for a while of something that the page cannot do. @param {string} text */
  warn(text) {
    const line = add(element("warning"), "div", { textContent: text });
    setTimeout(() => line.remove(), HINT_STAYS);
  }
}
