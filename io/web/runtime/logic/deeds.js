// Turns what the visitor does into events and changes.

import { event, keyOf, LONGEST_TEXT } from "../events.js";
import { isOnScreen, isWithinReach, openQuestion } from "../sensing/visitor.js";
import { carriedThings, choose, placeAvatar } from "../space/avatar.js";

/** @import { Interpreter } from "./expressions.js" */

export class Deeds {
  /** @param {Interpreter} interpreter */
  constructor(interpreter) {
    this.interpreter = interpreter;
    this.stage = interpreter.stage;
    this.program = interpreter.program;
    this.state = interpreter.state;
  }

  /** @param {Input} deed */
  take(deed) {
    const { stage, program } = this;
    switch (deed.kind) {
      case "Stand":
        return placeAvatar(stage.graph, deed);
      case "Click":
        return this.#click(deed.sensor);
      case "Point":
        return this.#point(deed.sensor);
      case "Press":
      case "Release":
        return this.#key(deed.key.toUpperCase(), deed.kind === "Press");
      case "Drag":
        return this.#drag(deed.sensor, deed.fraction);
      case "Choose":
        return choose(stage.graph, deed.node ? numberOf(program.nodes, deed.node) : -1);
      case "Reply":
        return this.#reply(deed.text);
      case "Adjust":
        return this.#adjust(deed.slider, deed.value);
      case "Recall":
        return this.#recall(deed.variable, deed.value);
      case "Notify":
        return stage.raiseEvent(event("Signal", deed.signal));
      case "Seed":
        this.state.random = deed.number;
    }
  }

  /** Whether a touch or drag sensor would now take the pointer. @param {string} name */
  isUsable(name) {
    const sensor = this.program.pointerSensors.get(name);
    return (
      sensor !== undefined &&
      this.state.shown[sensor.node] &&
      (sensor.reach === undefined || isWithinReach(this.stage, sensor.node, sensor.reach)) &&
      (!sensor.test || this.interpreter.evaluate(sensor.test) !== 0)
    );
  }

  /** @param {string} name */
  #click(name) {
    const { stage, program, state } = this;
    const part = numberOf(program.parts, name);
    if (part >= 0 && isOnScreen(stage, part)) {
      const { term } = program.parts[part];
      if (term.kind === "ScreenCard") {
        if (!term.closable) return;
        state.onScreen[part] = false;
      }
      stage.raiseEvent(event("Touch", name));
    } else if (program.touchSensors.has(name) && this.isUsable(name)) {
      const isChosen = carriedThings(stage.graph).includes(state.chosen);
      const used = isChosen && event("Used", `${program.nodes[state.chosen].name} on ${name}`);
      stage.raiseEvent(used && program.listeners.has(keyOf(used)) ? used : event("Touch", name));
    }
  }

  /** @param {string} sensor */
  #point(sensor) {
    const { stage, state } = this;
    if (sensor === state.pointed) return;
    if (state.pointed) stage.raiseEvent(event("Unhover", state.pointed));
    state.pointed = this.isUsable(sensor) ? sensor : "";
    if (state.pointed) stage.raiseEvent(event("Hover", sensor));
  }

  /** @param {string} key @param {boolean} isDown */
  #key(key, isDown) {
    const { stage, state, program } = this;
    const route = program.keyRoutes.get(key) ?? "";
    const wasHeld = state.held.includes(route);
    state.held = state.held.filter((other) => other !== route);
    if (isDown) {
      if (route) state.held.push(route);
      stage.raiseEvent(event("Key", key));
    } else if (wasHeld && program.listeners.has(keyOf(event("KeyUp", route)))) {
      stage.raiseEvent(event("KeyUp", key));
    }
  }

  /** @param {string} name @param {number} fraction */
  #drag(name, fraction) {
    const { stage, state } = this;
    const action = this.program.pointerSensors.get(name)?.action;
    if (state.dragged && name !== state.dragged) {
      stage.announce(event("LetGo", state.dragged));
      state.dragged = "";
    }
    if (action === undefined || !this.isUsable(name)) return;
    if (!state.dragged) {
      state.dragged = name;
      stage.announce(event("Grab", name));
    }
    this.interpreter.player.scrub(action, Math.min(Math.max(fraction, 0), 1));
  }

  /** @param {string} text */
  #reply(text) {
    const run = openQuestion(this.stage);
    if (!run) return;
    const { term } = this.program.actions[run.action];
    if (term.kind === "AskText") {
      const typed = [...text].slice(0, LONGEST_TEXT).join("");
      this.stage.assign(/** @type {number} */ (term.target.variable), typed);
    } else if (term.kind === "Ask") {
      const answer = term.answers.find((_, number) => `${number + 1}` === text);
      if (!answer) return;
      this.stage.raiseEvent(event("Signal", answer.signal));
    }
    run.duration = run.elapsed + 1; // so it finishes in this tick
  }

  /** @param {string} name @param {number} wanted */
  #adjust(name, wanted) {
    const part = numberOf(this.program.parts, name);
    const term = this.program.parts[part]?.term;
    if (term?.kind !== "ScreenSlider" || !isOnScreen(this.stage, part)) return;
    const { low, high, step, target } = term;
    const value = step ? low + Math.floor((wanted - low) / step + 0.5) * step : wanted;
    this.stage.assign(
      /** @type {number} */ (target.variable),
      Math.min(Math.max(value, low), high),
    );
  }

  /** @param {string} name @param {Value} value */
  #recall(name, value) {
    const variable = numberOf(this.program.variables, name);
    const entry = this.program.variables[variable];
    if (entry?.saved && typeof value === typeof entry.start) this.stage.assign(variable, value);
  }
}

/** @param {ReadonlyArray<{ name: string }>} entries @param {string} name */
const numberOf = (entries, name) => entries.findIndex((entry) => entry.name === name);
