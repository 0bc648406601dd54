// The cover over the whole page, while it loads or when it cannot be shown.

import { element } from "../elements.js";

/** @param {string} text @param {boolean} mayReload Whether reloading could help. */
export function showNotice(text, mayReload) {
  element("loading").hidden = false;
  element("progress").hidden = true;
  element("notice").textContent = text;
  element("reload").hidden = !mayReload;
  element("reload").onclick = () => location.reload();
  element("interface").inert = true;
}

export function hideNotice() {
  element("loading").hidden = true;
  element("interface").inert = false;
}
