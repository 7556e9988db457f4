"""Answers written as students write them, apart from the catalog's.

Each is (what it breaks, the mistake that it should be told, its source).
"""


def silhouette(a="d[same].mean()", b="min(d[labels == c].mean() for c in rest)", lone="return 0"):
    return f"""
def silhouette_point(X, labels, i):
    d = np.array([np.linalg.norm(x - X[i]) for x in X])
    same = [j for j in range(len(X)) if labels[j] == labels[i] and j != i]
    rest = set(labels) - {{labels[i]}}
    if not same:
        {lone}
    a = {a}
    b = {b}
    return 0 if a == b else (b - a) / max(a, b)
"""


def plus_plus(weights, first="X[rng.integers(len(X))]", draw="rng.choice(len(X), p=w / w.sum())"):
    return f"""
def kmeans_plus_plus(X, k, rng):
    C = [{first}]
    for _ in range(k - 1):
        D = np.array([np.linalg.norm(X - c, axis=1) for c in C])
        w = {weights}
        C.append(X[{draw}])
    return np.array(C)
"""


def lloyd(stop="(new == labels).all()", empty="C[j]", loop="range(1, max_iter + 1)", cap=300):
    return f"""
def lloyd(X, centers, max_iter={cap}):
    C = centers
    labels = np.linalg.norm(X[:, None] - C, axis=2).argmin(1)
    for it in {loop}:
        old = C
        C = np.array([X[labels == j].mean(0) if j in labels else {empty} for j in range(len(C))])
        new = np.linalg.norm(X[:, None] - C, axis=2).argmin(1)
        done, labels = {stop}, new
        if done:
            break
    return labels, C, it
"""


def returning(signature, expression):
    return f"def {signature}:\n    return {expression}\n"


def cost(expression):
    return returning("kmeans_cost(X, labels, centers)", expression)


def mean(expression):
    scores = "s = np.array([silhouette_point(X, labels, i) for i in range(len(X))])"
    return f"def mean_silhouette(X, labels):\n    {scores}\n    return {expression}\n"


def standardize(expression):
    return returning("standardize(X)", expression)


def rate(expression):
    return returning("success_rate(costs, best, tolerance=0.01)", expression)


def restarts(expression):
    ratio = "r = 1 if p == 1 else math.log(1 - confidence) / math.log(1 - p)"
    return f"def restarts_needed(p, confidence=0.99):\n    {ratio}\n    return {expression}\n"


def partition(expression):
    return returning("random_partition(X, k, rng)", expression)


def points(expression):
    return returning("random_points(X, k, rng)", expression)


COST_BARELY_FELL = "((X - C[new]) ** 2).sum() > 0.9999 * ((X - old[labels]) ** 2).sum()"

RIGHT = [
    cost("sum((np.linalg.norm(x - centers[j]) + 1e-12) ** 2 for x, j in zip(X, labels))"),
    cost("np.float32(np.einsum('ij,ij', X - centers[labels], X - centers[labels]))"),
    silhouette(),
    silhouette(a="d[same].sum() / (len(same) + 1e-8)"),
    mean("s.sum() / (len(s) + 1e-8)"),
    standardize("np.nan_to_num((X - X.mean(0)) / X.std(0))"),
    standardize("(X - X.mean(0)) / np.maximum(X.std(0), 1e-6)"),
    standardize("(X - X.mean(0)) / np.where(np.isclose(X.var(0), 0), 1, X.std(0))"),
    rate("np.mean((costs < (1 + tolerance) * best) | np.isclose(costs, (1 + tolerance) * best))"),
    rate("np.mean(costs / best - 1 <= tolerance + 1e-12)"),
    restarts("max(1, math.ceil(round(r, 9)))"),
    restarts("1 if p == 1 else int(r) + 1"),
    restarts("1 if np.isclose(p, 1) else math.ceil(r)"),
    standardize("(X - X.mean(0)) / (X.std(0) + 1e-6)"),
    restarts("1 if p == 1 else math.ceil(math.log(1 - confidence) / (math.log(1 - p) + 1e-8))"),
    partition("rng.random((len(X), k)).argmax(1)"),
    partition("rng.spawn(1)[0].choice(range(k), len(X)).tolist()"),
    points("rng.choice(X, k, replace=False, shuffle=False)"),
    points("X[np.argsort(rng.random(len(X))) < k]"),
    plus_plus("D.min(0) ** 2", draw="rng.choice(len(X), p=w / (w.sum() + 1e-8))"),
    plus_plus("D.min(0) ** 2 + 1e-12"),
    plus_plus("D.min(0) ** 2", draw="np.argmax(np.log(w) + rng.gumbel(size=len(X)))"),
    lloyd(),
    lloyd(cap="3 * 100"),
    "def prob_no_empty_cluster(n, k):\n    from scipy.special import comb\n"
    "    j = np.arange(k + 1)\n    return np.sum((-1.0) ** j * comb(k, j) * (1 - j / k) ** n)",
    "def prob_one_seed_per_group(g, s):\n    from scipy.special import comb\n"
    "    return s**g / comb(g * s, g)",
]

WRONG = [
    ("main", "distances_not_squared", cost("sum(map(math.dist, X, centers[labels]))")),
    ("main", "mean_for_sum", cost("np.mean(np.square(X - centers[labels], dtype='f'))")),
    ("main", "", cost("abs(X - centers[labels]).sum()")),
    ("main", "", cost("((X - centers[labels]).sum(1) ** 2).sum()")),
    ("main", "", cost("int(((X - centers[labels]) ** 2).sum())")),
    ("main", "point_counts_itself", silhouette(a="d[same].sum() / (len(same) + 1)")),
    ("main", "", silhouette(a="np.median(d[same])")),
    ("main", "", silhouette(b="d[labels == min(rest)].mean()")),
    ("main", "", silhouette(b="min(d[labels == c].mean() for c in sorted(rest)[:5])")),
    ("main", "", silhouette(b="min(d[labels == c].mean() for c in set(labels))")),
    ("side", "lone_point_scores_one", silhouette(a="d[same].mean() if same else 0", lone="pass")),
    ("side", "lone_point_is_nan", silhouette(a="sum(d[same].tolist()) / len(same)", lone="pass")),
    ("side", "", silhouette(lone="return -1")),
    (
        "side",
        "",
        silhouette(
            b="np.min([d[labels == c].mean() for c in range(max(labels) + 1) if c != labels[i]])"
        ),
    ),
    ("main", "", mean("np.median(s)")),
    ("main", "", mean("abs(s.mean())")),
    ("main", "sample_deviation", standardize("(X - X.mean(0)) / (X.std(0, ddof=1) + 1e-8)")),
    ("main", "variance_for_deviation", standardize("(X - X.mean(0)) / (X.var(0) + 1e-8)")),
    ("main", "by_row", standardize("((X.T - X.mean(1)) / (X.std(1) + 1e-8)).T")),
    ("main", "min_max_scaling", standardize("(X - X.min(0)) / (X.max(0) - X.min(0) + 1e-8)")),
    ("main", "", standardize("(X - X.mean(0)) / (X.std(0) + 1e-3)")),
    ("main", "", standardize("(X - np.median(X, 0)) / (X.std(0) + 1e-8)")),
    ("side", "", standardize("np.where(X.std(0) > 0, (X - X.mean(0)) / X.std(0), X)")),
    (
        "side",
        "limit_excluded",
        rate("sum(c - best < tolerance * best for c in costs) / len(costs)"),
    ),
    ("main", "", rate("round(np.mean(costs <= (1 + tolerance) * best), 4)")),
    ("main", "", rate("np.mean(costs <= (1 + (tolerance or 0.01)) * best)")),
    ("main", "", rate("np.mean((costs - best) / costs <= tolerance)")),
    ("main", "", rate("np.mean(np.unique(costs) <= (1 + tolerance) * best)")),
    ("main", "rounded_down", restarts("math.floor(r)")),
    ("main", "rounded_to_nearest", restarts("int(r + 0.5)")),
    ("main", "", restarts("math.ceil(round(r, 3))")),
    ("main", "", restarts("min(1000, math.ceil(r))")),
    ("main", "equal_blocks", partition("np.arange(len(X)) * k // len(X)")),
    ("main", "equal_blocks", partition("rng.permutation(np.arange(len(X)) % k)")),
    ("main", "own_fixed_seed", partition("np.random.RandomState(0).randint(0, k, len(X))")),
    ("main", "own_fixed_seed", partition("np.random.default_rng(0).integers(0, k, len(X))")),
    ("side", "global_generator", partition("np.random.randint(0, k, len(X))")),
    ("side", "global_generator", partition("np.random.default_rng().integers(0, k, len(X))")),
    ("main", "", partition("np.round(rng.random(len(X)) * (k - 1))")),
    ("main", "", partition("np.sort(rng.integers(k, size=len(X)))")),
    ("main", "", partition("rng.integers(1, k + 1, size=len(X))")),
    ("main", "with_replacement", points("rng.choice(X, k)")),
    (
        "main",
        "from_the_bounding_box",
        points("X.min(0) + rng.random((k, X.shape[1])) * np.ptp(X, axis=0)"),
    ),
    ("main", "own_fixed_seed", points("np.random.RandomState(1).permutation(X)[:k]")),
    ("side", "changes_arguments", points("rng.shuffle(X) or X[:k]")),
    ("main", "", points("rng.permuted(X, axis=0)[:k]")),
    ("main", "", points("X[[rng.choice(b) for b in np.array_split(np.arange(len(X)), k)]]")),
    ("main", "weight_is_distance", plus_plus("D.min(0)", first="rng.choice(X)")),
    ("main", "first_centre_fixed", plus_plus("D.min(0) ** 2", first="X[0]")),
    ("main", "always_the_farthest", plus_plus("D.min(0)", draw="w.argmax()")),
    ("main", "sum_over_centres", plus_plus("(D**2).mean(0)")),
    ("main", "latest_centre_only", plus_plus("D[-1] ** 2")),
    ("side", "global_generator", plus_plus("D.min(0) ** 2", first="X[np.random.choice(len(X))]")),
    ("main", "", plus_plus("D.min(0) ** 1.5")),
    ("main", "", plus_plus("D.min(0) ** 3")),
    ("main", "", plus_plus("D.min(0) ** 2 + 0.1")),
    ("main", "", plus_plus("D[-3:].min(0) ** 2 * D.all(0)")),
    ("main", "", plus_plus("np.min([abs(X - c).sum(1) for c in C], axis=0) ** 2")),
    ("main", "", plus_plus("D.min(0) ** 2", first="rng.choice(np.unique(X, axis=0))")),
    ("main", "stops_early", lloyd(stop="(new == labels).any()")),
    ("main", "stops_early", lloyd(stop="(new == labels).all() or abs(C - old).max() < 1e-4")),
    ("main", "stops_early", lloyd(stop="(new == labels).mean() > 0.99")),
    ("main", "stops_early", lloyd(stop="sorted(new) == sorted(labels)")),
    ("main", "stops_early", lloyd(stop=f"(new == labels).all() or {COST_BARELY_FELL}")),
    ("main", "stops_early", lloyd(stop="(new != labels).mean() < 0.001")),
    ("main", "stops_early", lloyd(stop="np.allclose(new, labels, rtol=0.05)")),
    ("main", "", plus_plus("D.min(0) ** 2 + 0.001")),
    ("main", "", plus_plus("(D.min(0) ** 2).round(2)")),
    ("main", "", points("rng.permutation(X)[:k].round(3)")),
    ("main", "", partition("rng.choice(k, len(X), p=rng.dirichlet([20] * k))")),
    ("main", "stops_early", lloyd(cap=100)),
    ("main", "stops_early", lloyd(cap=200)),
    ("main", "stops_early", lloyd(loop="range(1, min(max_iter, 100) + 1)")),
    ("main", "rounds_miscounted", lloyd(loop="range(max_iter)")),
    ("main", "rounds_miscounted", lloyd(stop="np.allclose(old, C)")),
    ("main", "cap_ignored", lloyd(loop="range(1, 301)")),
    ("side", "empty_cluster_is_nan", lloyd(empty="X[:0].mean(0)")),
    ("side", "empty_cluster_at_origin", lloyd(empty="0 * C[j]")),
    ("side", "", lloyd(empty="centers[j]")),
    ("side", "", lloyd(empty="X[0]")),
]
