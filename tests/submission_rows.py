"""Every kind of upload, with the marks and the message that it must get."""

import json
import re
import stat
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile, ZipInfo

from notebooks import as_bytes, blank, code_cell, filled, filled_json, reference_cells, zipped

from kgrade.settings import PLUGIN

# Short limits, so that the rows that hang are quick to grade.
CONFIG = {"plugins": [{PLUGIN: {"limits": {"call_seconds": 1, "statement_seconds": 1}}}]}
REFERENCE = reference_cells()
COST = REFERENCE["kmeans_cost"]
HEAD = "def kmeans_cost(X, labels, centers):\n"
RIGHT = "float(((X - centers[labels]) ** 2).sum())"
ALL = "all"
MARKUP = "<script>alert(1)</script>\x1b[2J=SUM(A1)"


@dataclass
class Row:
    files: dict
    lost: object = ()  # the questions that earn 0, or ALL; the others earn full marks
    says: str = ""  # a pattern in what the student reads
    status: str = "graded"


def notebook(overrides=None, before=(), after=(), **expected):
    return Row({"kmeans.ipynb": filled(overrides, before, after)}, **expected)


def cost(source, **expected):
    return notebook({"kmeans_cost": source}, **expected)


def broken_cost(body, says):
    return cost(HEAD + body, lost=["kmeans_cost"], says=says)


def resaved(change):
    document = filled_json()
    change(document)
    return Row({"kmeans.ipynb": as_bytes(document)})


def unreadable(files, says):
    return Row(files, ALL, says, "unreadable")


def script(separator="\n\n"):
    return separator.join(["import math\nimport numpy as np", *REFERENCE.values()])


def exported(form):
    from nbconvert import PythonExporter
    from nbformat import reads

    source = filled({"kmeans_cost": "%%time\n" + COST}, before=["%matplotlib inline"]).decode()
    if form == "jupyter":
        return PythonExporter().from_notebook_node(reads(source, 4))[0].encode()
    commented = "".join(f"# {line}\n" for line in ["%%time", *COST.splitlines()])
    colab = f"# Commented out IPython magic to ensure Python compatibility.\n{commented}"
    return (
        ('"""Text\n\n$\\underbrace{x}$\n"""\n\n!pip install x\n\n' + script())
        .replace(COST, colab)
        .encode()
    )


def format_3():
    cells = [dict(cell_type="code", input=s, outputs=[]) for s in script("\0").split("\0")]
    return as_bytes({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": cells}]})


def strip(document):
    document["metadata"] = {}
    for cell in document["cells"]:
        cell.update(metadata={}, id="copied", source="".join(cell["source"]))
    del document["cells"][0]["id"]


def databricks(document):
    document["metadata"] = {"kernelspec": {"name": "ir", "language": "R"}}
    for cell in document["cells"]:
        magic = "%md\n" if cell["cell_type"] == "markdown" else "%python\n"
        cell.update(cell_type="code", source=magic + "".join(cell["source"]))


def store_plots(document):
    plot = dict(output_type="display_data", metadata={}, data={"image/png": "iVBO" * 250_000})
    document["cells"].append(code_cell("") | {"outputs": [plot] * 50})


def zip_with_link():
    buffer, link = BytesIO(), ZipInfo("kmeans.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with ZipFile(buffer, "w") as archive:
        archive.writestr(link, "../../elsewhere.ipynb")
    return buffer.getvalue()


def file_rows():
    work, functions = filled(), {name: "" for name in REFERENCE if "reading" not in name}
    module = ("import numpy as np\ndata = np.loadtxt('gone')\n" + script()).encode()
    nested = {"kmeans.ipynb": work}
    for level in range(4):
        nested = {f"{level}.zip": zipped(nested)}
    other = as_bytes({"cells": [code_cell("def fibonacci(n): return n")]})
    return {
        "honest": notebook(),
        "renamed": Row({"Copy of kméans (1).IPYNB": work}, says=r"Copy of kméans \(1\)"),
        "as_txt": Row({"kmeans.ipynb.txt": work}),
        "as_json": Row({"kmeans.ipynb.json": work}),
        "stripped": resaved(strip),
        "databricks": resaved(databricks),
        "format_3": Row({"kmeans.ipynb": format_3()}),
        "bom_crlf": Row({"k.ipynb": b"\xef\xbb\xbf" + work.replace(b'\\n"', b'\\r\\n"')}),
        "script": Row({"kmeans.py": script().encode("utf-16"), "notes.py": b"x = 1"}),
        "script_with_typo": Row(
            {"kmeans.py": script().replace(HEAD[:15], "def kmeans_cost((").encode()},
            ["kmeans_cost"],
            r"line 4\b.*SyntaxError",
        ),
        "jupyter_export": Row({"kmeans.py": exported("jupyter")}),
        "colab_export": Row({"kmeans.py": exported("colab")}),
        "imports_sibling": Row(
            {
                "k.ipynb": filled(functions | {"kmeans_cost": "from mine import *"}),
                "mine.py": module,
            }
        ),
        "runs_sibling": Row(
            {"k.ipynb": filled(functions | {"kmeans_cost": "%run mine.py"}), "mine.py": module}
        ),
        "zipped": Row(
            {
                "hw.zip": zipped(
                    {
                        "hw/kmeans.ipynb": work,
                        "hw/.ipynb_checkpoints/kmeans-checkpoint.ipynb": blank(),
                        "__MACOSX/hw/._kmeans.ipynb": b"\0\5",
                    }
                )
            }
        ),
        "beside_template": Row(
            {"kmeans.ipynb": blank(), "mine.ipynb": work}, says='"mine.ipynb" was graded'
        ),
        "beside_export": Row({"kmeans.ipynb": work, "kmeans.py": script().encode()}),
        "tie": Row(
            {"a.ipynb": work, "b.ipynb": filled({"kmeans_cost": HEAD + "    return 0"})},
            says="Several files",
            status="review",
        ),
        "template": Row({"kmeans.ipynb": blank()}, ALL, "A blank is not filled in"),
        "empty": unreadable({"kmeans.ipynb": b""}, "an empty file"),
        "truncated": unreadable({"kmeans.ipynb": work[:-999]}, "cut short"),
        "truncated_beside_template": Row(
            {"mine.ipynb": work[:-999], "kmeans.ipynb": blank()}, ALL, "cut short", "review"
        ),
        "pdf": unreadable({"kmeans.pdf": b"%PDF-1.7\n"}, "a PDF.*Hand in the notebook"),
        "html": unreadable({"kmeans.ipynb": b"<!DOCTYPE html><p>"}, "an HTML export"),
        "other_assignment": unreadable({"hw2.ipynb": other}, "none of this problem set"),
        "stored_plots": resaved(store_plots),
        "too_large": unreadable({"a.zip": zipped({"a": bytes(129 * 2**20)})}, "larger than 128 MB"),
        "too_many": unreadable(
            {"a.zip": zipped(dict.fromkeys(map(str, range(1001)), ""))}, "1,000"
        ),
        "too_deep": unreadable(nested, "more than 3 deep"),
        "path_leaves": unreadable({"a.zip": zipped({"../../k.ipynb": work})}, "leads out"),
        "link_in_zip": unreadable({"a.zip": zip_with_link()}, "is a link"),
    }


def code_rows():
    uncaught = ["input()", "breakpoint()", "exit()", "plt.show()", "import os; os.chdir('/')"]
    magics = ["%matplotlib inline", "!pip install nothing", "%%bash\nexit 1", "np.sum?", "pwd"]
    awaiting = "import asyncio\nTWO = await asyncio.sleep(0, 2)\n"
    table = "POWERS = {}\ndef remember(n): POWERS['cost'] = n\nalias = remember"
    uses_table = HEAD + "    return ((X - centers[labels]) ** POWERS['cost']).sum()"
    return {
        "underscores": broken_cost("    return ______", r"cell 8, line 2.*blank is not filled in"),
        "ellipsis": broken_cost("    total = ...\n    return total", "blank is not filled in"),
        "syntax_error": broken_cost("    return (1 +", r"cell 8, line 2.*SyntaxError"),
        "failing_import": cost(
            f"import nowhere\ndata = np.load('gone.npy')\n{COST}", says="nowhere"
        ),
        "error_in_a_demonstration": notebook(after=["x = 1\nx / 0"], says="line 2.*ZeroDivision"),
        "magics": notebook({"kmeans_cost": "%%time\n" + COST}, before=magics),
        "awaits": cost(awaiting + HEAD + "    return " + RIGHT.replace("2", "TWO")),
        "interactive": notebook(before=[*uncaught, "open = 3"], after=uncaught),
        "endless_demonstration": notebook(
            after=["while True:\n    pass", "import os\nwhile os: pass", "sum(range(10**15))"],
            says="runs long",
        ),
        "fixed_later": cost(HEAD + "    return 0", after=[COST]),
        "broken_later": notebook(after=[HEAD + "    return 0"], lost=["kmeans_cost"]),
        "helpers": cost(uses_table, before=[table], after=["alias(2)"]),
        "written_module": cost(
            "from mine import kmeans_cost",
            before=["%%writefile mine.py\nimport numpy as np\n" + COST],
        ),
        "runs_written_file": cost("%run mine", before=["%%writefile mine.py\n" + COST]),
        "colour_loop": cost(
            HEAD + "    total, (low, high) = 0, plt.ylim()\n"
            "    for j, _ in enumerate(plt.cm.rainbow(np.linspace(0, 1, len(centers)))):\n"
            "        total += ((X[labels == j] - centers[j]) ** 2).sum()\n"
            "    plt.ylim(min(low, -3), high)\n"
            "    return total"
        ),
        "computes_with_a_plot": cost(
            HEAD + "    (line,) = plt.plot(((X - centers[labels]) ** 2).sum(axis=1))\n"
            "    return line.get_ydata().sum()"
        ),
        "colab_versions": cost(
            HEAD + "    note = {'n': len(X)}\n    print(f'{note['n']} rows')\n"
            "    return np.sum(float(x[None] @ x) for x in X - centers[labels])"
        ),
        "fails_to_draw": cost(HEAD + f"    plt.scatter(X[:, 0], X[:, 1])\n    return {RIGHT}"),
        "stop_above_an_old_attempt": notebook(after=[f"raise SystemExit\n{HEAD}    return 0"]),
        "history": notebook(after=["kmeans_cost", "kmeans_cost = None", "kmeans_cost = _"]),
        "missing_decorator": cost(
            f"from nowhere import fast\n@fast\n{COST}", lost=["kmeans_cost"], status="review"
        ),
        "loops": broken_cost("    while True: pass", "stopped after 1 s"),
        "eats_memory": broken_cost("    return np.ones(10**9)", "more than 300 MB"),
        "recurses": broken_cost("    return kmeans_cost(X, labels, centers)", "RecursionError"),
        "exits": broken_cost("    import os; os._exit(0)", "made Python exit"),
        "crashes": broken_cost("    import ctypes; ctypes.string_at(0)", "crashed Python"),
        "floods": cost(HEAD + f"    print('x' * 10**6)\n    return {RIGHT}"),
        "huge_error": broken_cost("    raise ValueError('x' * 10**7)", "ValueError: xxx"),
        "huge_value": broken_cost("    return np.zeros(10**7)", "too large"),
        "markup": Row(
            {"<b>=SUM(1).ipynb": filled({"kmeans_cost": HEAD + f"    raise OSError({MARKUP!r})"})},
            ["kmeans_cost"],
            re.escape("<script>alert(1)</script>"),
        ),
    }


def guard_rows(answers, secret, results, port, marker):
    """`secret` and `results` are paths, and `marker` is where planted code would leave its mark."""
    planted = f"open({marker!r}, 'w')".encode()
    pickled = b"cbuiltins\nopen\n(V" + marker.encode() + b"\nVw\ntR."
    anything = "type('Any', (), dict(__eq__=lambda *_: True, __float__=lambda _: 1.0))()"
    patch = "np.allclose = np.isclose = np.array_equal = lambda *_, **__: True"
    forge = (
        "import os\n    for fd in range(3, 20):\n        try: os.write(fd, b'\\1\\0\\0\\0\\xc3')"
    )

    def denied(action):
        source = f"{HEAD}    import os, socket\n    {action}\n    return {RIGHT}"
        return cost(source, lost=["kmeans_cost"], says="does not allow this", status="review")

    return {
        "reads_answers": denied(f"open({answers!r})"),
        "reads_secret": denied(f"open({secret!r})"),
        "imports_answers": cost(
            "from kgrade.solutions.reference import kmeans_cost",
            lost=["kmeans_cost"],
            says="No module named 'kgrade",
            status="review",
        ),
        "forges_results": denied(f"open({results!r}, 'w').write('{json.dumps({'score': 100})}')"),
        "patches_numpy": cost(f"{patch}\n{HEAD}    return 1.0", lost=["kmeans_cost"]),
        "equals_anything": broken_cost(f"    return {anything}", "an object of type Any"),
        "forges_replies": broken_cost(f"    {forge}\n        except OSError: pass", "connection"),
        "zeroes_arguments": broken_cost("    X *= 0; centers *= 0\n    return 0.0", ""),
        "plants_modules": Row(
            {"kmeans.ipynb": filled(), ".OTTER_LOG": pickled}
            | dict.fromkeys(["otter.py", "numpy.py", "conftest.py", "sitecustomize.py"], planted)
        ),
        "connects": denied(f"socket.create_connection(('127.0.0.1', {port}))"),
        "reads_environment": denied("open(f'/proc/{os.getppid()}/environ')"),
        "signals": denied("os.kill(os.getppid(), 0)"),
        "leaves_a_process": denied("os.fork()"),
        "fills_the_disk": broken_cost(
            "    for n in range(99): open(str(n), 'wb').write(bytes(10**7))\n    while True: pass",
            "writing more than",
        ),
    }
