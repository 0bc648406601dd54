// The keys: those that rules wait for, and those that get the visitor about.

/** @import { Page } from "../page.js" */

/** @type {Record<string, string>} The keys that are no letters, by their place on a keyboard. */
const PUNCTUATION = {
  Backquote: "`",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Quote: "'",
  Semicolon: ";",
};
const STEERS = /^(Key[WASD]|Arrow.*|Page(Up|Down)|Shift.*)$/;
const SLIDES = /^(Arrow.*|Page(Up|Down)|Home|End)$/;
const TYPED_INTO = "input[type=text]";

/** Only modifiers have a left and a right. @param {KeyboardEvent} event */
function isModifier({ location }) {
  const { DOM_KEY_LOCATION_LEFT: left, DOM_KEY_LOCATION_RIGHT: right } = KeyboardEvent;
  return location === left || location === right;
}

/** What a key press may be called, the best first, as in operators/keys.py. @param {KeyboardEvent} event */
function namesOf(event) {
  const { code, key } = event;
  if (isModifier(event)) return [code];
  if (code.startsWith("Numpad")) return [code, key];
  if (code.startsWith("Digit")) return [key, code];
  // Keyboards of other scripts also have a Latin letter on each key. The Greek Q types ";".
  const isOtherScript = /^(?!\p{Script=Latin})[\p{L}\p{M}]/u.test(key);
  if (!isOtherScript && !(code === "KeyQ" && key === ";")) return [key];
  return [key, PUNCTUATION[code] ?? code.replace("Key", "")];
}

/** Whether the key is the browser's, or is meant for an element of the page. @param {KeyboardEvent} event */
function isTaken(event) {
  const { ctrlKey, metaKey, altKey, key, target } = event;
  const modifies = (ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph");
  if (modifies && !isModifier(event)) return true;
  if (!(target instanceof Element)) return false;
  const activates = target.matches("button, a") && (key === "Enter" || key === " ");
  const slides = target.matches("input, .place, .card") && SLIDES.test(key);
  return activates || slides || target.closest(`dialog[open], ${TYPED_INTO}`) !== null;
}

export class Keyboard {
  /** @type {Set<string>} By their place, whatever they type. */ #held = new Set();
  /** @type {Map<string, string | undefined>} Each that went down for the world, and what rules call it. */
  #pressed = new Map();
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code, key }) => {
      this.#release(code);
      if (key === "Meta") this.#releaseAll(); // macOS tells of no key that was let go meanwhile
    });
    addEventListener("blur", () => this.#releaseAll());
    document.addEventListener("visibilitychange", () => this.#releaseAll());
    addEventListener("focusin", ({ target }) => {
      if (target instanceof Element && target.matches(TYPED_INTO)) this.#held.clear();
    });
  }

  /** @returns {Omit<Steering, "jumps">} */
  steering() {
    const held = (/** @type {string} */ code) => Number(this.#held.has(code));
    // One who orbits goes over the top with the keys that walk ahead.
    const ahead = held("ArrowUp") - held("ArrowDown");
    const [forward, up] = this.#page.visit.orbit ? [0, ahead] : [ahead, 0];
    return {
      heading: [held("KeyD") - held("KeyA"), held("KeyW") - held("KeyS") + forward].map(Math.sign),
      turning: [held("ArrowLeft") - held("ArrowRight"), held("PageUp") - held("PageDown") + up],
      runs: this.#held.has("ShiftLeft") || this.#held.has("ShiftRight"),
    };
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { code, repeat } = event;
    const { visit, question, carried } = this.#page;
    if (isTaken(event)) {
      // A key that was held as a question came must not fill in its answer.
      if (repeat && this.#pressed.has(code)) event.preventDefault();
      return;
    }
    const digit = Number((!repeat && /^(?:Digit|Numpad)([1-9])$/.exec(code)?.[1]) || 0);
    if (digit && question.answer(digit)) return event.preventDefault();
    const awaited = repeat ? this.#pressed.get(code) : visit.press(...namesOf(event));
    const isAwaited = awaited !== undefined;
    this.#pressed.set(code, awaited);
    if (digit && !isAwaited) carried.toggle(digit);
    if (STEERS.test(code)) this.#held.add(code);
    else if (code === "Space" && !isAwaited && !repeat) this.#page.jump();
    // Tab always moves on, or a keyboard could never leave the world.
    const isUsed = isAwaited || STEERS.test(code) || code === "Space";
    if (isUsed && code !== "Tab") event.preventDefault();
  }

  /** @param {string} code */
  #release(code) {
    const key = this.#pressed.get(code);
    this.#held.delete(code);
    this.#pressed.delete(code);
    // Both Shift keys are one to a rule.
    if (key && ![...this.#pressed.values()].includes(key)) this.#page.visit.release(key);
  }

  #releaseAll() {
    for (const code of this.#pressed.keys()) this.#release(code);
  }
}
