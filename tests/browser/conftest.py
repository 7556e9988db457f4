"""A real browser that can reach nothing but this machine."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

LIBRARIES = Path(__file__).parents[2] / "build" / "browser-libraries"
LOOPBACK = ("127.0.0.1", "localhost")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    # Covers every context and worker, whether or not a test routes its requests.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.fail("The browser tests need `chromium` on PATH.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A page in a fresh profile. A script error, or a request to another host, fails the test."""
    context = browser.new_context()
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in (*LOOPBACK, None), refuse)
    context.on("weberror", lambda error: faults.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def libraries():
    """The folder of pinned browser libraries, fetched on first use."""
    script = Path(__file__).with_name("fetch_libraries.py")
    subprocess.run([sys.executable, script, LIBRARIES], check=True)
    return LIBRARIES


@pytest.fixture(scope="session")
def serious_findings(libraries):
    """A function from a page to the serious and critical findings of axe-core on it."""
    axe = (libraries / "axe-core" / "axe.min.js").read_text("utf-8")

    def audit(page):
        page.evaluate(axe)
        report = page.evaluate("axe.run({resultTypes: ['violations']})")
        return [
            (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
        ]

    return audit
