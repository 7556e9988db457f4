// The student's work. Each cell has a key of its own, so two open tabs do not undo each other.

const PREFIX = `kmeans:${new URL(".", location.href).pathname}:`;

export class Store {
  #values = new Map();
  #onUnsaved;

  constructor({ onUnsaved, onOtherTab }) {
    this.#onUnsaved = onUnsaved;
    this.#guarded(() => {
      for (const [key, value] of Object.entries(localStorage)) this.#remember(key, value);
    });
    addEventListener("storage", ({ key, newValue }) => {
      if (!key?.startsWith(PREFIX)) return;
      this.#remember(key, newValue);
      onOtherTab();
    });
  }

  get(key) {
    return this.#values.get(key);
  }

  /** A value of null removes the key. */
  set(key, value) {
    this.#remember(PREFIX + key, value);
    this.#guarded(() => {
      if (value === null) localStorage.removeItem(PREFIX + key);
      else localStorage.setItem(PREFIX + key, value);
    });
  }

  /** Replace everything, and return what was there. */
  replaceAll(values) {
    const before = new Map(this.#values);
    for (const key of before.keys()) this.set(key, null);
    for (const [key, value] of values) this.set(key, value);
    return before;
  }

  #remember(fullKey, value) {
    if (!fullKey.startsWith(PREFIX)) return;
    const key = fullKey.slice(PREFIX.length);
    if (value === null) this.#values.delete(key);
    else this.#values.set(key, value);
  }

  // Storage may be full, or forbidden inside an LMS's frame.
  #guarded(action) {
    try {
      action();
    } catch {
      this.#onUnsaved();
    }
  }
}
