// The page's side of the worker: one run at a time, each of which can be stopped.

const CHECK_SECONDS = 15;
const EXPERIMENT_SECONDS = 90;

export class Python {
  #setup;
  #worker = null;
  #jobs = [];
  #timer;

  constructor(setup) {
    this.#setup = setup;
  }

  /** Start downloading, so that Python is ready by the time that it is wanted. */
  warmUp() {
    if (this.#worker) return;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = () => this.#receive({ type: "downloadFailed", name: "Python" });
    this.#worker.postMessage({ setup: this.#setup });
  }

  /** A job has a `request`, and the callbacks onStatus, onStart, onOutput and onEnd. */
  run(job) {
    this.#jobs.push(job);
    if (this.#jobs.length === 1) this.#begin();
    else job.onStatus("Waiting for another box to finish…");
  }

  stop(job) {
    if (job === this.#jobs[0]) return this.#abandon("Stopped. Your code is as you left it.");
    this.#jobs = this.#jobs.filter((other) => other !== job);
    job.onEnd({ problem: "Stopped." });
  }

  #begin() {
    this.warmUp();
    this.#jobs[0].onStatus("Starting Python…");
    this.#worker.postMessage({ request: this.#jobs[0].request });
  }

  #receive(message) {
    const job = this.#jobs[0];
    switch (message.type) {
      case "downloading":
        clearTimeout(this.#timer);
        job?.onStatus(`Loading ${message.name}…`, `${(message.bytes / 1e6).toFixed(1)} MB`);
        break;
      case "running": {
        const seconds = job.request.check ? CHECK_SECONDS : EXPERIMENT_SECONDS;
        const problem = `Stopped after ${seconds} seconds. Is there a loop that never ends?`;
        this.#timer = setTimeout(() => this.#abandon(problem), seconds * 1000);
        job.onStart();
        break;
      }
      case "output":
        job.onOutput(message.piece);
        break;
      case "done":
        this.#finish(message.result);
        break;
      case "downloadFailed":
        this.#abandon(`Could not download ${message.name}. Check your connection.`, true);
        break;
      case "crashed":
        this.#abandon("Python crashed, perhaps for lack of memory. Your code is as you left it.");
    }
  }

  #abandon(problem, canRetry = false) {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = null;
    this.#finish({ problem, canRetry });
  }

  #finish(result) {
    clearTimeout(this.#timer);
    this.#jobs.shift()?.onEnd(result);
    if (this.#jobs.length) this.#begin();
  }
}
