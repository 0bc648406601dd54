// Lets a page that shows this one read variables and send signals, if the world lists its origin.

/**
 * @import { Result } from "../../../state.js"
 * @import { Visit } from "../visit.js"
 */

/** As a browser spells it, with no capitals, last slash or usual port. @param {string} text */
function originOf(text) {
  try {
    return [new URL(text).origin];
  } catch {
    return []; // so no browser has a page from there
  }
}

export class HostPage {
  #origins;
  #visit;

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    this.#origins = new Set(visit.view.program.page.origins.split(/\s+/).flatMap(originOf));
    addEventListener("message", ({ origin, source, data }) => {
      const reply = this.#origins.has(origin) && this.#answer(data);
      if (reply) source?.postMessage(reply, { targetOrigin: origin });
    });
  }

  greet() {
    this.#tell({ worldcue: "ready" });
  }

  /** @param {Result} result */
  report({ score, total, passed }) {
    this.#tell({ worldcue: "result", score, total, passed });
  }

  /** @param {{ worldcue?: unknown, name?: unknown } | null} message */
  #answer(message) {
    const { view } = this.#visit;
    if (message?.worldcue === "read") {
      return { worldcue: "variables", variables: Object.fromEntries(view.variables) };
    }
    if (message?.worldcue !== "signal") return undefined;
    const { name } = message;
    if (typeof name !== "string" || !view.awaits("Signal", name)) {
      return { worldcue: "error", message: "no rule waits for this signal", name };
    }
    this.#visit.give({ kind: "Notify", signal: name });
    return undefined;
  }

  /** The browser delivers it only where the origin fits, and complains of each other. @param {object} message */
  #tell(message) {
    const known = location.ancestorOrigins?.[0];
    for (const origin of parent === window ? [] : this.#origins) {
      if (!known || known === "null" || known === origin) parent.postMessage(message, origin);
    }
  }
}
