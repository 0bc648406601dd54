// The images of buttons, cards, carried things and the theme.

import { add } from "../elements.js";

export class Images {
  /** @type {Map<number, string>} By resource number. */ #addresses = new Map();

  /** @param {PageData["images"]} names @param {Files} files */
  constructor(names, files) {
    for (const [resource, name] of Object.entries(names)) {
      this.#addresses.set(Number(resource), URL.createObjectURL(new Blob([files[name]])));
    }
  }

  /** The words beside it say what it shows. @param {Element} parent @param {number} resource */
  addTo(parent, resource) {
    const src = this.#addresses.get(resource);
    if (!src) return;
    const image = add(parent, "img", { src, alt: "", draggable: false });
    image.onerror = () => image.remove();
  }
}
