"""What a notebook from `idioms.py` earns in a real Jupyter kernel, beside what we give it."""

import sys
from tempfile import TemporaryDirectory

from idioms import notebook_of
from jupyter_client import KernelManager

from kgrade.grading import grade_upload
from kgrade.intake.files import Upload
from kgrade.sandbox.confinement import Confinement
from kgrade.settings import Settings

# Each answer is either right or worthless, so one input tells which.
PROBES = {
    "kmeans_cost": "kmeans_cost(np.eye(3), np.array([0, 1, 0]), np.eye(3)[:2] * 2) == 7",
    "standardize": "np.array_equal(standardize(np.array([[1.0], [5.0]])), [[-1], [1]])",
    "random_points": "random_points(np.eye(3), 2, np.random.default_rng(0)).sum() == 2",
    "readings": "reading_1_elbow == 4",
}
WORTH = {"kmeans_cost": 12, "standardize": 12, "random_points": 5, "readings": 1}


def earned_in_a_kernel(cells, python=sys.executable):
    with TemporaryDirectory() as folder:
        manager = KernelManager(transport="ipc", ip=f"{folder}/kernel")
        manager.kernel_spec.argv = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager.start_kernel(cwd=folder, env={"HOME": folder, "PATH": "/usr/bin:/bin"})
        client = manager.client()
        client.start_channels()
        try:
            client.wait_for_ready(120)
            options = dict(allow_stdin=False, stop_on_error=False, reply=True, timeout=120)
            for cell in cells:
                client.execute(cell, **options)
            probes = {name: f"1 if {probe} else 0" for name, probe in PROBES.items()}
            values = client.execute("", user_expressions=probes, **options)["content"]
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
    return {
        name: WORTH[name]
        for name, value in values["user_expressions"].items()
        if value["status"] == "ok" and value["data"]["text/plain"] == "1"
    }


def graded(cells):
    return grade_upload(Upload({"work.ipynb": notebook_of(cells)}), Settings(), Confinement())


def shortfalls(result, earned):
    """The questions on which we give less than the kernel."""
    return [each for each in result.questions if each.points < earned.get(each.id, 0)]
