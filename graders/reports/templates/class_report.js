// Sorts and searches the table of students.
const table = document.querySelector("#students table");
const search = document.querySelector("#search");
const showAll = document.querySelector("#show-all");
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Laying out thousands of rows takes seconds, so only the first are shown until asked.
let limit = Number(table.dataset.limit);
const students = [...table.tBodies[0].rows].map((row) => ({ row, text: fold(row.dataset.search) }));

function show() {
  const words = fold(search.value).split(/\s+/);
  const found = students.filter(({ text }) => words.every((word) => text.includes(word)));
  const shown = found.slice(0, limit);
  const body = document.createElement("tbody");
  for (const { row } of shown) {
    row.hidden = false;
    body.append(row);
  }
  table.tBodies[0].replaceWith(body);
  showAll.hidden = shown.length === found.length;
  showAll.textContent = `Show all ${found.length}`;
  document.querySelector("#shown").textContent = `${shown.length} of ${students.length} shown`;
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = header.classList.contains("words") ? collator.compare : (a, b) => a - b;
  for (const student of students) student.key = student.row.cells[header.cellIndex].textContent;
  // An empty cell is no mark, not a zero, so it goes last in either direction.
  students.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  show();
}

for (const header of table.tHead.rows[0].cells) {
  header.addEventListener("click", () => sortBy(header));
}
search.addEventListener("input", show);
showAll.addEventListener("click", () => {
  limit = Infinity;
  show();
});
show();
