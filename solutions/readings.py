"""Model answers to the readings. The hidden tests accept other defensible values too."""

ANSWERS: dict[str, object] = {
    "reading_1_elbow": 4,
    "reading_2_pick_tight": 4,
    "reading_2_pick_wide": 4,
    "reading_3_elbows": [2, 4],
    "reading_3_pick": 2,
    "reading_4_scaling": "1/k",
    "reading_4_evidence": "no",
    "reading_5_pick": 8,
    "reading_5_are_rings": "no",
    "reading_6_pick_dm": 4,
    "reading_6_pick_cm": 2,
    "reading_6_right": "decimetres",
    "reading_7_rate_random": 0.08,
    "reading_7_rate_plus_plus": 0.99,
    "reading_7_restarts": 56,
    "reading_8_loses_clusters": "random_partition",
    "reading_8_fewest_rounds": "kmeans_plus_plus",
}

EXPLANATIONS: dict[int, str] = {
    1: "Up to k = 4 each new centre separates two blobs, and after that it only splits one, so the "
    "cost falls steeply and then flattens. As the blobs widen, more of the cost lies within them: "
    "the elbow is softer at spread 1.5 and hard to find at 2.5.",
    2: "It picks 4 both times. At spread 0.5 the score is 0.87 and far ahead of its neighbours. At "
    "2.5 it is 0.40 against 0.36 to 0.38, a lead that another sample could reverse.",
    3: "The data has structure at two scales: two distant pairs, and two blobs in each pair. The "
    "silhouette prefers 2, because the gap between the pairs dwarfs their width.",
    4: "Each of k cells has area 1/k, and squared distances within a cell are proportional to its "
    "area. k-means returns k clusters for any data, so its output alone is no evidence of any.",
    5: "Nearest-centre regions are convex, so none can hold the outer ring without the inner one. "
    "k-means cuts wedges, and the silhouette keeps rising as the pieces get rounder.",
    6: "In centimetres the first column dominates every distance and hides the split in the "
    "second. The data has four groups, which standardizing recovers whatever the units.",
    7: "0.0004 is the chance that the start already has one seed in every group. Lloyd's iteration "
    "repairs many other starts, because a spare centre can move over to a group that has none.",
    8: "A random partition puts every centre near the overall mean, where one can end up nearest "
    "to no point. k-means++ usually starts with one centre per blob, so little is left to do.",
}
