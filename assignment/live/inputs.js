// The three ways to edit a cell. Each calls `onEdit(text)`, and has `show(text)` to display one.

/** Resolves when CodeMirror is ready, and never if it cannot be had: text areas work without it. */
export function loadCodeMirror(url) {
  const load = (tag, attributes) =>
    new Promise((onload) =>
      document.head.prepend(Object.assign(document.createElement(tag), attributes, { onload })),
    );
  return Promise.all([
    load("link", { rel: "stylesheet", href: `${url}lib/codemirror.css` }),
    load("script", { src: `${url}lib/codemirror.js` }).then(() =>
      load("script", { src: `${url}mode/python/python.js` }),
    ),
  ]);
}

export function codeInput(area, codeMirrorReady, onEdit, onRun) {
  let editor;
  area.addEventListener("input", () => onEdit(area.value));
  codeMirrorReady.then(() => {
    // Tab indents only once the student is working in the box, so it can also pass through.
    const setWorking = (working) =>
      editor.setOption("extraKeys", {
        Tab: working && "indentMore",
        "Shift-Tab": working && "indentLess",
        Esc: () => setWorking(false),
        "Shift-Enter": onRun,
        "Ctrl-Enter": onRun,
        "Cmd-Enter": onRun,
      });
    editor = CodeMirror.fromTextArea(area, {
      mode: "python",
      theme: "lesson",
      indentUnit: 4,
      lineNumbers: true,
      lineWrapping: true,
      viewportMargin: Infinity,
      screenReaderLabel: area.getAttribute("aria-label"),
    });
    setWorking(false);
    editor.on("mousedown", () => setWorking(true));
    editor.on("blur", () => setWorking(false));
    editor.on("change", (_, { origin }) => {
      if (origin === "setValue") return;
      setWorking(true);
      onEdit(editor.getValue());
    });
  });
  return {
    show(text) {
      if (editor && editor.getValue() !== text) editor.setValue(text);
      area.value = text;
    },
  };
}

/** A field for each variable. It edits that variable's line, and leaves the rest of the cell. */
export function readingInput(fields, onEdit) {
  let lines = [];
  const assignment = (field) => new RegExp(`^${field.name}\\s*=(.*?)(\\s*#.*)?$`);
  const lineOf = (field) => lines.findLastIndex((line) => assignment(field).test(line));
  for (const field of fields) {
    field.addEventListener("input", () => {
      const found = lineOf(field);
      const comment = lines[found]?.match(assignment(field))[2] ?? "";
      lines[found < 0 ? lines.length : found] =
        `${field.name} = ${field.value.trim() || "..."}${comment}`;
      onEdit(lines.join("\n"));
    });
  }
  return {
    show(text) {
      lines = text.split("\n");
      for (const field of fields) {
        const written = lines[lineOf(field)]?.match(assignment(field))[1].trim() ?? "...";
        const value = written === "..." ? "" : written;
        field.value = value;
        if (field.value !== value) field.add(new Option(value, value, false, true));
      }
    },
  };
}

/** Text that follows `label` in a Markdown cell, which holds `placeholder` until it is written. */
export function textInput(area, onEdit) {
  const { label = "", placeholder = "" } = area.dataset;
  area.addEventListener("input", () => {
    onEdit(`${label} ${area.value.trim() || placeholder}`.trim());
  });
  return {
    show(text) {
      area.value = text.replace(label, "").replace(placeholder, "").trim();
    },
  };
}
