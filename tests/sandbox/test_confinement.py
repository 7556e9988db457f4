"""Each guard, tried on files and listeners that the test sets up."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from notebooks import blank

from kgrade.sandbox.confinement import Confinement, our_folders
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Cell, Place, Program, Way
from kgrade.sandbox.inside.readable import grants_around
from kgrade.sandbox.notebook import Notebook, open_source
from kgrade.sandbox.probe import probe
from kgrade.settings import Settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these guards are Linux's")

KGRADE = [sys.executable, "-m", "kgrade"]
NO_LANDLOCK = [sys.executable, str(Path(__file__).parents[1] / "without_landlock.py")]


def attempt(notebook, statement=None):
    notebook.begin(["f"])
    return notebook.call([Call("f", wire.pack([statement] if statement else []))])[0]


@pytest.fixture(scope="module", params=[Way(), Way(quick=False)], ids=["quick", "shell"])
def student(request):
    source = "import os, socket, resource, fcntl, subprocess\ndef f(code): return eval(code)"
    with open_source(source, way=request.param) as notebook:
        yield notebook


@pytest.mark.parametrize(
    "code",
    [
        "open(FILE).read()",
        "open(FILE, 'a')",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(FILE, 0)",
        "os.remove(FILE)",
        "os.rename(FILE, 'mine')",
        "os.link(FILE, 'mine')",
        "os.symlink(FILE, 'mine')",
        "os.chmod(FILE, 0)",
        "os.utime(FILE)",
        "os.listdir(os.path.dirname(FILE))",
        "open(os.__file__, 'a')",
        "os.listdir('..')",
        "open(ANSWERS).read()",
        "open(f'/proc/{GRADER}/environ').read()",
        "open(f'/proc/{os.getppid()}/mem')",
        "os.kill(GRADER, 0)",
        "os.kill(os.getppid(), 0)",
        "fcntl.fcntl(0, fcntl.F_SETOWN, GRADER)",
        "resource.prlimit(GRADER, resource.RLIMIT_CORE)",
        "socket.create_connection(('127.0.0.1', PORT))",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "os.fork() or os._exit(0)",
        "subprocess.run(['/bin/true'])",
        "os.execv('/bin/true', ['true'])",
        "os.setsid()",
        "get_ipython().getoutput('true')",
        "get_ipython().run_cell_magic('writefile', FILE, 'lost')",
        "os.memfd_create('unmetered')",
    ],
)
def test_it_is_denied(student, code, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        file = tmp_path_factory.mktemp("open") / "grades.csv"
        file.write_text("kept")
        file.chmod(0o666)
        targets = {
            "FILE": str(file),
            "ANSWERS": str(our_folders()[1] / "reference.py"),
            "GRADER": os.getpid(),
            "PORT": listener.getsockname()[1],
        }
        for name, target in targets.items():
            code = code.replace(name, repr(target))
        assert attempt(student, code).problem.message.startswith("PermissionError")
    assert file.read_text() == "kept"


def test_the_process_never_held_our_code_or_environment(student):
    loaded = attempt(
        student, "' '.join(m for m in __import__('sys').modules if '.' not in m)"
    ).value
    assert not {"kgrade", "hypothesis", "pytest"} & set(loaded.split())
    refusal = attempt(student, "__import__('kgrade.solutions')").problem.message
    assert refusal.startswith(("ModuleNotFoundError", "PermissionError"))  # checkout, or wheel
    assert not {"PATH", "USER", "CI"} & set(attempt(student, "list(os.environ)").value)
    assert attempt(student, "os.geteuid()").value != 0


def test_classmates_cannot_reach_each_other(student):
    path, pid = attempt(
        student, "open('mine', 'w') and (os.path.abspath('mine'), os.getpid())"
    ).value
    with open_source("import os\ndef f(code): return eval(code)") as classmate:
        for code in (f"open({path!r})", f"os.kill({pid}, 0)", f"open('/proc/{pid}/mem')"):
            assert attempt(classmate, code).problem.message.startswith("PermissionError")


def test_the_next_student_finds_an_empty_scratch_folder():
    litter = "import os\ndef f():\n for _ in range(1500): os.mkdir('d', 0o300); os.chdir('d')"
    with open_source(litter) as notebook:
        attempt(notebook)
    with open_source("import os\ndef f(): return sorted(os.listdir())") as notebook:
        assert attempt(notebook).value == ["kmeans_checks.py", "kmeans_tools.py"]


MAP = "ctypes.CDLL(None).mmap(None, 1, 1, 1, file.fileno(), 0)"


@pytest.mark.parametrize(
    "keep",
    ["pass", "os.remove(file.name); held.append(file)", f"{MAP}; os.remove(file.name)"],
)
def test_the_scratch_folder_is_capped(keep):
    source = f"""
import ctypes, os
def f(held=[]):
    for n in range(40):
        file = open(str(n), 'w+b'); file.write(bytes(10**7)); {keep}
    while True: pass
"""
    with open_source(source) as notebook:
        assert "writing more than 128 MB" in attempt(notebook).problem.message


def test_a_hidden_folder_is_granted_around(tmp_path):
    for name in ("numpy", "kgrade"):
        (tmp_path / "site" / name).mkdir(parents=True)
    (tmp_path / "site" / "alias").symlink_to("kgrade")
    grants = dict(grants_around(tmp_path, [tmp_path / "site" / "kgrade"]))
    assert grants == {tmp_path: False, tmp_path / "site": False, tmp_path / "site" / "numpy": True}


def test_the_probe_sees_every_escape_when_nothing_is_confined():
    findings = probe(Confinement(enabled=False))
    # Reading another process's memory, and being root, depend on the machine.
    certain = {what for what in findings.forbidden if "memory" not in what and "root" not in what}
    assert all(findings.forbidden[what] for what in certain)
    assert "--unconfined" in findings.failure()


def test_the_probe_copes_with_a_file_name_that_is_not_utf_8(tmp_path):
    upload = tmp_path / os.fsdecode(b"caf\xe9.ipynb")
    upload.touch()
    assert probe(Confinement(private=(str(tmp_path), str(upload)))).failure() == ""


def test_without_confinement_grading_stops_and_names_the_way_out():
    folder = Path(tempfile.mkdtemp())
    try:
        folder.chmod(0o755)
        (folder / "ada.ipynb").write_bytes(blank())
        command = [*NO_LANDLOCK, *KGRADE, "grade", folder / "ada.ipynb", "--out", folder / "out"]
        refused = subprocess.run(command, capture_output=True, text=True)
        assert refused.returncode == 1
        assert "landlock is missing" in refused.stderr and "--unconfined" in refused.stderr
        assert not (folder / "out" / "grades.csv").exists()
        subprocess.run([*command, "--unconfined"], check=True, capture_output=True)
        assert "ada" in (folder / "out" / "grades.csv").read_text()
    finally:
        shutil.rmtree(folder)


def test_doctor_prints_the_findings():
    report = subprocess.run([*KGRADE, "doctor"], capture_output=True, text=True, check=True).stdout
    assert "denied      use the network" in report and "POSSIBLE" not in report


def test_nothing_outlives_a_killed_grader():
    script = """
from kgrade.sandbox.notebook import open_source
from kgrade.sandbox.inside.messages import Call
with open_source("import threading\\ndef f(): threading.Event().wait()") as notebook:
    notebook.begin(["f"])
    notebook.run()
    print(flush=True)
    notebook.call([Call("f", b"\\x90")])
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as grader:
        grader.stdout.readline()
        descendants = psutil.Process(grader.pid).children(recursive=True)
        scratch = Path(descendants[0].environ()["HOME"])
        assert scratch.is_dir()
        grader.kill()
    assert len(descendants) == 2
    for _ in range(300):
        if not any(map(is_alive, descendants)):
            break
        time.sleep(0.1)
    assert not any(map(is_alive, descendants))
    assert not scratch.parent.exists()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_unconfined_code_still_has_its_limits():
    program = Program([Cell(Place(1, 1), "def f(): return bytearray(10**9)")])
    with closing(Notebook(program, ["f"], Settings(), Confinement(enabled=False))) as notebook:
        assert attempt(notebook).problem.kind == "memory"
