// The HTML that lies over the picture: words, the buttons, and the menu.

import { element } from "../elements.js";

/** @import { Page } from "../page.js" */

const SETTLED = 800; // milliseconds that values must stay as they are, to be read aloud
const HINT_STAYS = 12_000;

/** A screen reader would read out even the same words again. @param {string} id @param {string} text */
function write(id, text) {
  const isNew = element(id).textContent !== text;
  if (isNew) element(id).textContent = text;
  return isNew;
}

/** @param {HTMLElement} button @param {() => void} act */
export function onPress(button, act) {
  button.addEventListener("click", ({ detail: clicks }) => {
    if (clicks) button.blur(); // or the space bar would press it again
    act();
  });
}

/** Browsers make no click of a finger while another is down, as on the stick. @param {HTMLElement} button @param {() => void} act */
function onPressAtOnce(button, act) {
  button.addEventListener("pointerdown", act);
  button.addEventListener("mousedown", (event) => event.preventDefault()); // takes no focus
  let pointedAt = -Infinity;
  button.addEventListener("pointerup", ({ timeStamp }) => {
    pointedAt = timeStamp;
  });
  // Keyboards and screen readers click with no pointer.
  button.addEventListener("click", ({ timeStamp }) => timeStamp - pointedAt > 100 && act());
}

export class Hud {
  #announcement = 0;

  /** page.css shows what fits the classes that the body gets here. @param {Page} page */
  constructor(page) {
    const { entrance, sounds } = page.data;
    const { classList } = document.body;
    classList.add(entrance.walks ? "walks" : "orbits");
    classList.toggle("has-things", page.visit.things.length > 0);
    classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
    addEventListener(
      "pointerdown",
      ({ pointerType }) => classList.toggle("touch", pointerType !== "mouse"),
      true,
    );
    setTimeout(() => classList.add("settled"), HINT_STAYS);

    // A touch screen has no keys, so each one that a rule waits for is a button too.
    for (const key of page.visit.keys) {
      const button = element("keys").appendChild(document.createElement("button"));
      button.textContent = key;
      onPressAtOnce(button, () => page.visit.press(key));
    }
    onPressAtOnce(element("jump"), () => page.jump());
    onPress(element("restart"), () => page.restart());
    onPress(element("capture"), () => page.pointers.capture());
    onPress(element("save"), () => save(`${document.title}.input`, page.visit.recording.text()));
    onPress(element("open-menu"), () =>
      /** @type {HTMLDialogElement} */ (element("menu")).showModal(),
    );
    const mute = element("mute");
    mute.hidden = !sounds.length;
    onPress(mute, () => {
      const isMuted = mute.getAttribute("aria-pressed") !== "true";
      mute.setAttribute("aria-pressed", `${isMuted}`);
      page.speakers.mute(isMuted);
    });
    element("interface").hidden = false;
  }

  /** @param {string} message @param {string[]} values @param {boolean} isOnThing Whether the pointer is. */
  update(message, values, isOnThing) {
    document.body.classList.toggle("on-thing", isOnThing);
    write("message", message);
    if (!write("values", values.join("\n"))) return;
    // A running timer would drown everything else.
    clearTimeout(this.#announcement);
    this.#announcement = setTimeout(() => write("announcer", values.join(", ")), SETTLED);
  }

  /** Tells of something that the page cannot do. @param {string} text */
  warn(text) {
    write("warning", text);
  }
}

/** @param {string} name @param {string} text */
function save(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
}
