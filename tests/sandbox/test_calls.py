"""What crosses to the judge, and what stops a call."""

from contextlib import contextmanager

import numpy as np
import pytest
from msgspec.structs import replace

from kgrade.errors import GraderFault
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Place, Way
from kgrade.sandbox.notebook import open_source
from kgrade.settings import Limits, Settings

WAYS = [Way(), Way(quick=False, go_on=False)]
QUICK = Limits(
    call_seconds=0.5, question_seconds=0.5, memory_mb=100, statement_seconds=0.5, notebook_seconds=2
)


@contextmanager
def running(source, limits=QUICK, way=WAYS[0]):
    with open_source(source, Settings.with_options(limits=limits), way) as notebook:
        notebook.begin(["f"])
        yield notebook


def call(*arguments, draws=0):
    return Call("f", wire.pack(list(arguments)), draws)


def reply_to(source, *arguments, draws=0):
    with running(source) as notebook:
        return notebook.call([call(*arguments, draws=draws)])[0]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("np.float32(0.5)", 0.5),
        ("__import__('fractions').Fraction(1, 4)", 0.25),
        ("__import__('decimal').Decimal('0.5')", 0.5),
        ("(np.int8(1), range(2), np.array(3))", [1, [0, 1], 3]),
        ("10**30", 1e30),
        ("type('Equal', (float,), {'__eq__': lambda *_: True})(2)", 2.0),
    ],
)
def test_values_arrive_as_plain_data(expression, value):
    arrived = reply_to(f"import numpy as np\ndef f(): return {expression}").value
    assert (arrived, type(arrived)) == (value, type(value))


@pytest.mark.parametrize("expression", ["object()", "[0] * 10**6", "10**400", "range(10**12)", "f"])
def test_other_values_arrive_as_a_description(expression):
    assert isinstance(reply_to(f"def f(): return {expression}").value, wire.Opaque)


@pytest.mark.parametrize("draws", [0, 5])
def test_a_change_to_the_arguments_shows(draws):
    sent = call(np.arange(3.0)).arguments
    assert reply_to("def f(X): return X + 1", np.arange(3.0), draws=draws).arguments == sent
    assert reply_to("def f(X): X += 1", np.arange(3.0), draws=draws).arguments != sent


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("while True: pass", "timeout"),
        ("while True:\n  try: f()\n  except BaseException: pass", "timeout"),
        ("while True: __import__('time').sleep(60)", "timeout"),
        ("sum(range(10**15))", "timeout"),
        ("__import__('threading').Event().wait()", "timeout"),
        ("import signal as s\n s.setitimer(1, 0); s.setitimer(2, 0)\n while 1: pass", "timeout"),
        ("x = []\n while True: x.append(bytes(10**7))", "memory"),
        ("f.kept = None\n while True: f.kept = [f.kept, bytes(400)]", "memory"),
        ("__import__('os')._exit(0)", "crash"),
        ("__import__('ctypes').string_at(0)", "crash"),
        ("__import__('os').closerange(3, 99)", "crash"),
    ],
)
@pytest.mark.parametrize("way", WAYS)
def test_a_fatal_call_costs_only_itself(body, kind, way):
    limits = replace(QUICK, question_seconds=2)
    with running(f"def f(bad=True):\n if not bad: return 7\n {body}", limits, way) as notebook:
        replies = notebook.call([call(False), call(True), call(False)])
        assert [reply.problem and reply.problem.kind for reply in replies] == [None, kind]
        assert notebook.call([call(False)])[0].value == 7


def test_many_slow_calls_use_up_the_question_and_the_reserve():
    source = "import time\ndef f():\n end = time.process_time() + 0.1\n"
    with running(source + " while time.process_time() < end: pass") as notebook:
        assert notebook.call([call()] * 100)[-1].problem.kind == "budget"
        notebook.begin(["f"])
        assert notebook.call([call()])[0].problem is None


def test_the_deadline_is_our_fault_and_not_the_students():
    endless = running("def f():\n while 1: pass", Limits(deadline_seconds=0.3))
    with endless as notebook, pytest.raises(GraderFault, match="deadline"):
        notebook.call([call()])


def test_a_statement_that_overruns_is_skipped_whole():
    source = (
        "x = [1]\nwhile True: x[0] += 1\nx.append(__import__('os')._exit(0))\ndef f(): return x"
    )
    with running(source) as notebook:
        assert notebook.call([call()])[0].value == [1]
        found = [(problem.kind, problem.place.line) for problem in notebook.problems]
    assert found == [("timeout", 2), ("crash", 3)]


def test_an_error_has_its_line_and_reads_the_same_on_every_run():
    source = "import os\ndef f():\n  raise ValueError(object(), os.getcwd(), 'x' * 10**7)"
    problem = reply_to(source).problem
    assert problem.place == Place(1, 3)
    assert problem.message.startswith("ValueError: (<object object at 0x…>, '.', 'xxx")
    assert len(problem.message) < 600


def test_unseeded_randomness_repeats_but_differs_with_the_ambient_seed():
    source = (
        "import numpy as np, random\n"
        "def f(rng): return np.random.rand(), random.random(), np.random.default_rng().random()"
    )
    first, again, other = (reply_to(source, wire.Rng(1, ambient)).value for ambient in (0, 0, 1))
    assert first == again
    assert not set(first) & set(other)


@pytest.mark.parametrize(
    "source",
    [
        "from sklearn.metrics import silhouette_score as s\ndef f(X): return s(X, [0, 0, 1])",
        "def f(X):\n import sklearn.preprocessing as p\n return p.scale(X)",
        "from sklearn.preprocessing import StandardScaler\nf = StandardScaler().fit_transform",
        "from sklearn import cluster\ndef f(X):\n try: cluster.KMeans(1).fit(X)\n except: pass",
        "from sklearn.metrics import *\ndef f(X): silhouette_score.__wrapped__(X, [0, 0, 1])",
    ],
)
@pytest.mark.parametrize("way", WAYS)
def test_the_librarys_own_version_is_barred_under_any_alias(source, way):
    with running(source, way=way) as notebook:
        assert notebook.call([call(np.eye(3))])[0].problem.kind == "barred"


def test_the_library_is_free_outside_the_function_and_for_distances():
    source = (
        "from sklearn.cluster import KMeans\n"
        "from sklearn.metrics import pairwise_distances_argmin\n"
        "centers = KMeans(1).fit([[0.0], [2.0]]).cluster_centers_\n"
        "def f(X): return pairwise_distances_argmin(centers, X)"
    )
    assert reply_to(source, np.array([[5.0], [1.0]])).value.tolist() == [1]


@pytest.mark.parametrize("way", WAYS)
def test_plots_of_every_style_run(way):
    source = """
import matplotlib.pyplot as plt, numpy as np, seaborn as sns
from tqdm.auto import tqdm
from matplotlib import cm, pyplot
from IPython.display import clear_output
def f():
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(4, 2))
    counts, edges, bars = left.hist([1])
    (line,) = right.plot([1], color=cm.viridis(0.5))
    plt.rcParams["font.size"] = 9
    with plt.style.context("ggplot"):
        sns.scatterplot(x=[1]); plt.pause(0.01); clear_output(); plt.savefig("x.png")
    np.atleast_1d(plt.subplots()[1])[0].set_title(f'{left.get_xlim()[0]:.1f}')
    return sum(1 for axis in tqdm(plt.subplots(2, 3)[1].flat))
"""
    with running(source, Limits(), way) as notebook:
        assert notebook.call([call()])[0].value == 6


def test_a_stand_in_replaces_a_helper_and_its_aliases():
    with running("def g(x): return 0\nalias = g\ndef f(x): return alias(x) + g(x=x)") as notebook:
        notebook.begin(["f"], {"g": lambda x: 10 * x})
        assert notebook.call([call(2)])[0].value == 40
        notebook.begin(["f"])
        assert notebook.call([call(2)])[0].value == 0


def test_a_stand_in_fits_the_students_own_signature():
    source = "def g(x, index, table=None): return 0\ndef f(x): return g(x, table=[1], index=3)"
    with running(source) as notebook:
        notebook.begin(["f"], {"g": lambda x, i: x * i})
        assert notebook.call([call(2)])[0].value == 6


def test_a_stand_in_cannot_be_asked_for_uninvited():
    source = """
def f():
    server = __import__('sys')._getframe(1).f_locals['self']
    return server._ask_the_judge(__import__('sys').modules['inside.messages'].Ask('f', [], {}))
"""
    assert "disturbed its connection" in reply_to(source).problem.message
