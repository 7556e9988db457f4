// Holds Python, away from the page, so that the page can end it at any moment.

const plainFetch = self.fetch.bind(self);
let downloading = { name: "", bytes: 0 };
let python;

function announce(name) {
  downloading = { name, bytes: 0 };
  postMessage({ type: "downloading", ...downloading });
}

function downloadFailed() {
  postMessage({ type: "downloadFailed", name: downloading.name });
}

// Pyodide reports no progress, and waits for ever if its WebAssembly does not arrive.
self.fetch = async (url, options) => {
  let address;
  try {
    const response = await plainFetch(url);
    if (!response.ok) throw new Error(`${url}: ${response.status}`);
    const chunks = [];
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      chunks.push(part.value);
      downloading.bytes += part.value.length;
      postMessage({ type: "downloading", ...downloading });
    }
    const type = String(url).endsWith(".wasm") ? "application/wasm" : "";
    address = URL.createObjectURL(new Blob(chunks, { type }));
    return await plainFetch(address, options); // the options hold the checksum to verify
  } catch {
    downloadFailed();
    return new Promise(() => {}); // the page now ends this worker, and a retry starts a new one
  } finally {
    URL.revokeObjectURL(address);
  }
};

async function start({ pyodideUrl, modules }) {
  announce("Python");
  const { loadPyodide } = await import(`${pyodideUrl}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: pyodideUrl, packages: ["numpy"] });
  for (const [name, text] of Object.entries(modules)) pyodide.FS.writeFile(name, text);
  return { pyodide, runBox: pyodide.pyimport("box_runner").run_box };
}

async function run(request) {
  const { pyodide, runBox } = await python;
  const send = (piece) => postMessage({ type: "output", piece: JSON.parse(piece) });
  for (;;) {
    postMessage({ type: "running" });
    const result = JSON.parse(runBox(JSON.stringify(request), send));
    if (!result.package) return postMessage({ type: "done", result });
    announce(result.package);
    try {
      await pyodide.loadPackage(result.package);
      pyodide.pyimport(result.module); // slow, so it is done before the clock starts
    } catch {
      return downloadFailed();
    }
  }
}

self.onmessage = ({ data }) => {
  if (data.setup) {
    python = start(data.setup);
    python.catch(downloadFailed);
  } else {
    run(data.request).catch(() => postMessage({ type: "crashed" }));
  }
};
