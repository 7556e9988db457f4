"""Reference answers, other right answers and named mistakes. For staff only."""

# Modules whose functions and methods a graded function may not call.
BARRED: tuple[str, ...] = (
    "sklearn.metrics.cluster._unsupervised",  # silhouette_score, silhouette_samples
    "sklearn.preprocessing._data",  # the scalers, and scale
    "sklearn.cluster._kmeans",  # KMeans, MiniBatchKMeans, k_means, kmeans_plusplus
    "sklearn.cluster._bisect_k_means",
)
# Names within them that do no graded function's job: these scale each row to length 1.
NOT_BARRED: tuple[str, ...] = ("normalize", "Normalizer")
