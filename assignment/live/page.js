// Wires the page together: the cells, the progress bar, and the notebook's way out and in.

import { Box } from "./box.js";
import { codeInput, loadCodeMirror, readingInput, textInput } from "./inputs.js";
import { fromNotebook, ownCells, textOf, toNotebook } from "./notebook.js";
import { Python } from "./python.js";
import { Store } from "./store.js";

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const absolute = (url) => new URL(url, location.href).href;

const lesson = JSON.parse(byId("lesson-data").textContent);
const originals = new Map(lesson.notebook.cells.map((cell) => [cell.id, textOf(cell)]));
const store = new Store({ onUnsaved: () => (byId("unsaved").hidden = false), onOtherTab: refresh });
const python = new Python({ pyodideUrl: absolute(lesson.urls.pyodide), modules: lesson.modules });
const codeMirrorReady = loadCodeMirror(lesson.urls.codemirror);
const inputs = new Map();
const boxes = [];

const textIn = (id) => store.get(id) ?? originals.get(id) ?? "";
const isEdited = (id) => originals.has(id) && textIn(id) !== originals.get(id);

function save(id, text) {
  store.set(id, text === originals.get(id) ? null : text);
  showProgress();
}

function activate(element) {
  const { id } = element;
  const area = element.querySelector("textarea");
  const onEdit = (text) => save(id, text);
  if (!element.matches(".box")) return inputs.set(id, textInput(area, onEdit));
  const cell = {
    original: originals.get(id) ?? textIn(id),
    text: () => textIn(id),
    request: () => requestFor(element),
    replace(text) {
      save(id, text);
      inputs.get(id).show(text);
    },
    recordCheck(passingText) {
      store.set(`passed:${id}`, passingText);
      showProgress();
    },
  };
  const box = new Box(element, cell, python);
  boxes.push(box);
  const input = area
    ? codeInput(area, codeMirrorReady, onEdit, () => box.run())
    : readingInput(all("input, select", element), onEdit);
  inputs.set(id, input);
}

function requestFor(element) {
  const elements = all("main .box");
  return {
    boxes: elements.map(({ id, dataset }) => ({ label: dataset.label, source: textIn(id) })),
    index: elements.indexOf(element),
    imports: elements.findIndex((other) => other.matches(".imports")),
    check: element.dataset.check,
  };
}

function showOwnCells() {
  for (const element of all("main .own")) {
    inputs.delete(element.id);
    element.remove();
  }
  for (const { id, kind, after } of ownCells(store).reverse()) {
    const element = byId(`own-${kind}`).content.firstElementChild.cloneNode(true);
    element.id = id;
    element.dataset.label = `your cell ${id.replace("own-", "")}`;
    (byId(after) ?? byId(lesson.setup.id)).after(element);
    activate(element);
  }
}

function showProgress() {
  const words = { new: "not started", begun: "in progress", done: "done" };
  const marks = all("#segments span");
  const states = all("#contents li").map((item, index) => {
    const { answer, explanation } = item.dataset;
    const passed = store.get(`passed:${answer}`) === textIn(answer);
    const begun = isEdited(answer) || isEdited(explanation);
    const done = passed && (!explanation || isEdited(explanation));
    const state = done ? "done" : begun ? "begun" : "new";
    item.className = marks[index].className = state;
    item.lastElementChild.textContent = passed && !done ? "needs its explanation" : words[state];
    byId(answer).classList.toggle("done", passed);
    return state;
  });
  const done = states.filter((state) => state === "done");
  byId("count").textContent = `${done.length} of ${states.length} done`;
}

function refresh() {
  showOwnCells();
  for (const [id, input] of inputs) input.show(textIn(id));
  showProgress();
}

function tell(message, undo = null) {
  byId("notice").textContent = message;
  Object.assign(byId("undo-load"), { hidden: !undo, onclick: undo });
}

function replaceWork(work) {
  const before = store.replaceAll(work);
  for (const box of boxes) box.clear();
  refresh();
  return before;
}

byId("download").onclick = () => {
  const file = new Blob([toNotebook(lesson.notebook, store)], { type: "application/x-ipynb+json" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: lesson.fileName }).click();
  tell("");
};

byId("load").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  const [file] = target.files;
  try {
    const before = replaceWork(fromNotebook(await file.text(), lesson));
    tell(`Loaded ${file.name}. Run each exercise to check it here.`, () => {
      replaceWork(before);
      tell("Your earlier work is back.");
      byId("load").focus();
    });
  } catch (error) {
    tell(`${error.message} Your work here is unchanged.`);
  }
  target.value = "";
};

byId("contents").onclick = ({ target }) => {
  if (target.matches("a")) byId("contents").open = false;
};

all("main .cell").forEach(activate);
refresh();
byId("not-started").remove();
