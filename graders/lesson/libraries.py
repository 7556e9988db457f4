"""Where the live page finds its browser libraries."""

PYODIDE = "314.0.8"
CODEMIRROR = "5.65.21"


def library_urls(folder: str | None) -> dict[str, str]:
    """The CDN's addresses, or those under the URL of a folder that the instructor hosts."""
    if folder is None:
        return {
            "pyodide": f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/",
            "codemirror": f"https://cdn.jsdelivr.net/npm/codemirror@{CODEMIRROR}/",
        }
    return {name: f"{folder.rstrip('/')}/{name}/" for name in ("pyodide", "codemirror")}
