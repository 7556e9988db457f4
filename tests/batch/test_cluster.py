"""A real Dask scheduler and real workers, all on the loopback interface."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest
from grading_runs import files_in, has_ended, install_copy, wait_until
from notebooks import filled

pytest.importorskip("distributed", reason="needs the `cluster` extra")


class Cluster:
    def __init__(self, course):
        self.course, self.processes = course, []
        file = course.root / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, role, *arguments, **env):
        home = self.course.root / f"machine{len(self.processes)}"
        home.mkdir()
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *arguments, *loopback]
        env = self.course.env | {"DASK_TEMPORARY_DIRECTORY": str(home)} | env
        with (home / "log").open("w") as log:
            self.processes.append(subprocess.Popen(command, cwd=home, env=env, stderr=log))
        return home / "log"

    def add_worker(self, *arguments, **env):
        log = self._start("worker", self.address, "--nthreads", "2", *arguments, **env)
        wait_until(lambda: "Registered to" in log.read_text())
        return psutil.Process(self.processes[-1].pid)

    def close(self):
        for process in reversed(self.processes):
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            process.wait()
            for child in family:
                if not has_ended(child):
                    child.kill()


@pytest.fixture
def cluster(course):
    cluster = Cluster(course)
    yield cluster
    cluster.close()


def test_two_workers_one_killed_midway_give_the_same_files_as_one_machine(course, cluster):
    course.hand_in(**{f"s{n}": "varied slow" for n in range(24)})
    doomed = cluster.add_worker("--no-nanny")
    survivor = cluster.add_worker()  # under a nanny, so it is a daemon process
    run = course.start("class", "--cluster", cluster.address)
    wait_until(lambda: sum(int(parent) == doomed.pid for _, _, parent, _ in course.gradings()) > 2)
    orphans = doomed.children()
    doomed.kill()
    printed = "".join(run.communicate(timeout=120))
    assert run.returncode == 0, printed
    assert len({parent for _, _, parent, _ in course.gradings()}) == 2
    assert orphans
    wait_until(lambda: all(map(has_ended, orphans)))
    assert not any("kgrade.batch.workers" in p.cmdline() for p in survivor.children(recursive=True))
    course.grade(out="local")
    assert files_in(course.out) == files_in(course.root / "local")


def test_a_worker_that_cannot_confine_or_has_other_code_is_refused(course, cluster):
    course.hand_in(ada="")
    cluster.add_worker("--no-nanny", NO_SANDBOX="1")
    assert "Student code could read" in course.grade("class", "--cluster", cluster.address, code=1)

    copy = course.root / "installed"
    install_copy(copy)
    with (copy / "kgrade/solutions/reference.py").open("a") as file:
        file.write("# edited\n")
    cluster.add_worker("--no-nanny", PYTHONPATH=str(copy))
    assert "was refused" in course.grade("class", "--cluster", cluster.address, code=1)
    assert course.graded() == []


def test_a_wrong_address_is_a_plain_error(monkeypatch):
    from kgrade.batch import cluster
    from kgrade.errors import UserError

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    monkeypatch.setattr("logging.disable", lambda level: None)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port = not_listening.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"nonsense://127.0.0.1:{port}"):
            with pytest.raises(UserError, match="No Dask scheduler answers"):
                next(cluster.run_on_cluster(iter([]), address, "", 1))


def test_the_real_judge_and_sandbox_run_on_the_threads_of_a_daemon_worker(course, cluster):
    course.env = dict(os.environ)
    peek = f"def kmeans_cost(X, labels, centers):\n    open({str(course.log)!r}, 'w').write('out')"
    (course.root / "ada.ipynb").write_bytes(filled())
    (course.root / "bo.ipynb").write_bytes(filled({"kmeans_cost": peek}))
    cluster.add_worker()
    course.grade("ada.ipynb", "bo.ipynb", "--cluster", cluster.address)
    assert course.totals() == {"ada": "100", "bo": "88"}
    assert course.log.read_text() == ""
