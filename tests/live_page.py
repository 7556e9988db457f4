"""A web host for the live page, and a student who uses it."""

import json
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

# Starting Python takes seconds, and many more on a busy machine.
PATIENCE = 120_000


class Host(ThreadingHTTPServer):
    """Serves a folder. `replaced` maps a file's name to other bytes, or to None for a 404."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), lambda *given: Handler(*given, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}/site/"
        self.replaced = {}
        self.sent = []


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        name = Path(self.path).name
        if name not in self.server.replaced:
            return super().do_GET()
        body = self.server.replaced[name]
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def send_header(self, keyword, value):
        if keyword == "Content-Length":
            self.server.sent.append((Path(self.path).name, int(value)))
        super().send_header(keyword, value)

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *_):
        pass


class Student:
    def __init__(self, page, url):
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        self.wait_for_editors()

    def wait_for_editors(self):
        self.page.wait_for_selector("#lloyd-answer .CodeMirror")

    def reload(self):
        self.page.reload()
        self.wait_for_editors()

    def write(self, cell, text):
        self.page.click(f"#{cell} .CodeMirror")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)
        self.page.wait_for_function(
            "([id, text]) => document.querySelector(`#${id} .CodeMirror`).CodeMirror.getValue() == text",  # noqa: E501
            arg=[cell, text],
        )

    def code(self, cell):
        return self.page.locator(f"#{cell} .CodeMirror").evaluate("e => e.CodeMirror.getValue()")

    def answer(self, variable, value):
        field = self.page.locator(f"[name={variable}]")
        if isinstance(value, str):
            field.select_option(label=value)
        else:
            field.fill(str(value))

    def press(self, cell, button):
        self.page.locator(f"#{cell}").get_by_role("button", name=button, exact=True).click()

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    def download(self):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name="Download notebook").click()
        assert started.value.suggested_filename == "kmeans.ipynb"
        return started.value.path().read_bytes()

    def load(self, notebook, expected="Loaded"):
        data = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name="Load notebook", exact=True).click()
        chooser.value.set_files({"name": "work.ipynb", "mimeType": "text/plain", "buffer": data})
        self.sees("#notice", expected)
