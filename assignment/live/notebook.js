// Between the page's work and a .ipynb file.
//
// Work is a map from a cell's id to its text. Cells that a student added in Jupyter are listed
// under OWN_CELLS, each with the id of the template's cell that it follows.

export const OWN_CELLS = "own-cells";

export const textOf = (cell) => [cell.source ?? ""].flat().join("").replaceAll("\r\n", "\n");
export const ownCells = (work) => JSON.parse(work.get(OWN_CELLS) ?? "[]");

export function toNotebook(template, work) {
  const lines = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const filled = (cell) => ({ ...cell, source: lines(work.get(cell.id) ?? textOf(cell)) });
  const blank = ({ id, kind }) => {
    const unrun = kind === "code" ? { execution_count: null, outputs: [] } : {};
    return { cell_type: kind, id, metadata: {}, ...unrun };
  };
  const own = ownCells(work);
  const cells = template.cells.flatMap((cell) => [
    cell,
    ...own.filter(({ after }) => after === cell.id).map(blank),
  ]);
  return `${JSON.stringify({ ...template, cells: cells.map(filled) }, null, 1)}\n`;
}

/**
 * The work in a notebook's text. It throws an Error, worded for the student, for any other file.
 *
 * `slots` are the cells that can be edited, in order. Each has an id and a kind, and may have a
 * `pattern` that finds its answer, since some editors drop ids. The code keeps its order, so that
 * the same definitions win as before.
 */
export function fromNotebook(text, { notebook: template, slots, setup }) {
  const cells = readCells(text);
  const original = new Map(template.cells.map((cell) => [cell.id, textOf(cell).trim()]));
  const given = new Set(original.values());
  const ids = new Set(cells.map(({ id }) => id));
  const answers = (slot, cell) =>
    slot.pattern && slot.kind === cell.kind && new RegExp(slot.pattern, "m").test(cell.text);
  if (!slots.some((slot) => ids.has(slot.id) || cells.some((cell) => answers(slot, cell)))) {
    throw new Error("That notebook holds nothing from this problem set.");
  }

  const work = new Map();
  const own = [];
  let reached = -1;
  for (const cell of cells) {
    const place = slots.findIndex((slot, index) => {
      if (work.has(slot.id) || slot.kind !== cell.kind) return false;
      if (cell.kind === "code" && index < reached) return false;
      if (ids.has(slot.id)) return slot.id === cell.id;
      return answers(slot, cell) || original.get(slot.id) === cell.text.trim();
    });
    const isProse = cell.kind === "markdown" && original.has(cell.id);
    const isGiven = given.has(cell.text.trim()) && !slots.some((slot) => answers(slot, cell));
    if (place >= 0) {
      work.set(slots[place].id, cell.text);
      if (cell.kind === "code" || place === reached + 1) reached = place;
    } else if (!isProse && !isGiven && !cell.text.startsWith(setup.title) && cell.text.trim()) {
      const id = `own-${own.length + 1}`;
      own.push({ id, kind: cell.kind, after: slots[reached]?.id ?? setup.id });
      work.set(id, cell.text);
    }
  }
  for (const slot of slots) {
    // Left as it is, the skeleton could replace an answer that stands in an earlier cell.
    if (slot.kind === "code" && !work.has(slot.id) && cells.some((cell) => answers(slot, cell))) {
      work.set(slot.id, "# Your notebook answers this in another box.");
    }
    if (work.get(slot.id) === original.get(slot.id)) work.delete(slot.id);
  }
  return work.set(OWN_CELLS, JSON.stringify(own));
}

function readCells(text) {
  try {
    return JSON.parse(text)
      .cells.filter((cell) => ["code", "markdown"].includes(cell.cell_type))
      .map((cell) => ({ id: cell.id, kind: cell.cell_type, text: textOf(cell) }));
  } catch {
    throw new Error("That file is not a whole Jupyter notebook. Choose your kmeans.ipynb.");
  }
}
