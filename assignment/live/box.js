// What happens around one code box: its buttons, its status line and its output.

export class Box {
  #job = null;
  #undo = null;

  /** `cell` reads and writes the box's text, and builds the request that runs it. */
  constructor(element, cell, python) {
    Object.assign(this, { element, cell, python });
    this.preview = [...this.part("output").childNodes];
    this.part("run").onclick = this.part("retry").onclick = () => this.run();
    this.part("stop").onclick = () => python.stop(this.#job);
    this.part("start-over").onclick = () => this.startOver();
    this.part("undo").onclick = () => {
      cell.replace(this.#undo);
      this.#say("");
    };
    element.addEventListener("focusin", () => python.warmUp(), { once: true });
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  run() {
    if (this.#job) return;
    const text = this.cell.text();
    this.#job = {
      request: this.cell.request(),
      onStatus: (status, amount) => this.#say(status, "stop", amount),
      onStart: () => {
        this.part("output").replaceChildren();
        this.part("verdict").replaceChildren();
        this.#say("Running…", "stop");
      },
      onOutput: (piece) => this.#append(piece),
      onEnd: ({ problem, canRetry, passed, message }) => {
        this.#job = null;
        this.#say(problem ?? (message ? "" : "Done."), canRetry ? "retry" : null);
        this.part("verdict").textContent = message ? `${passed ? "✓" : "✗"} ${message}` : "";
        this.part("verdict").classList.toggle("passed", Boolean(passed));
        if (message) this.cell.recordCheck(passed ? text : null);
      },
    };
    this.python.run(this.#job);
  }

  startOver() {
    if (this.#job) this.python.stop(this.#job);
    if (this.cell.text() !== this.cell.original) this.#undo = this.cell.text();
    this.cell.replace(this.cell.original);
    this.clear();
    this.#say("Back to the start.", this.#undo === null ? null : "undo");
  }

  clear() {
    this.part("output").replaceChildren(...this.preview);
    this.part("verdict").replaceChildren();
  }

  /** Set the status line, and show at most one of the buttons that go with it. */
  #say(status, button = null, amount = "") {
    if (this.part("status").textContent !== status) this.part("status").textContent = status;
    this.part("amount").textContent = amount;
    this.part("busy").hidden = button !== "stop";
    for (const name of ["stop", "retry", "undo"]) {
      if (name !== button && document.activeElement === this.part(name)) this.part("run").focus();
      this.part(name).hidden = name !== button;
    }
  }

  #append({ kind, text, png, width, height }) {
    const output = this.part("output");
    if (kind === "text" && output.lastChild?.className === "text") {
      return output.lastChild.append(text);
    }
    const piece = document.createElement(kind === "plot" ? "figure" : "pre");
    Object.assign(piece, { className: kind, tabIndex: 0 });
    if (kind === "plot") {
      const src = `data:image/png;base64,${png}`;
      piece.append(Object.assign(new Image(width, height), { src, alt: text }));
    } else {
      piece.append(text);
    }
    output.append(piece);
  }
}
