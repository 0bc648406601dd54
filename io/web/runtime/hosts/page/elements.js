// The elements of page.html, and what all parts of the page do with them.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * A new last child.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {Record<string, string | boolean>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const add = (parent, tag, properties = {}) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

/** Says whether the text is new. A screen reader would read even the same words again. @param {Element} target @param {string} text */
export function write(target, text) {
  const isNew = target.textContent !== text;
  if (isNew) target.textContent = text;
  return isNew;
}

/** @param {HTMLElement} button @param {() => void} act */
export function onPress(button, act) {
  button.addEventListener("click", ({ detail: clicks }) => {
    if (clicks) button.blur(); // or the space bar would press it again
    act();
  });
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
}

/** A captured mouse can reach nothing on the screen. */
export function freeMouse() {
  if (document.pointerLockElement) document.exitPointerLock();
}
