"""The figures of Zuo et al., "A Simple Baseline for Spoken Language to Sign Language Translation"."""

Pair = tuple[float, float]  # BLEU-4 and ROUGE

CORPORA = {"phoenix": "Phoenix-2014T", "csl": "CSL-Daily", "wlasl": "WLASL", "msasl": "MS-ASL"}
REAL_KEYPOINTS, FRONTAL = "real_keypoints", "frontal"
# Each setting's table and its name there.
SETTINGS = {
    FRONTAL: ("2", "SMPLSign-X, frontal view"),
    REAL_KEYPOINTS: ("2", "HRNet's keypoints of the real video"),
    "smplify_x": ("2", "SMPLify-X"),
    "side": ("6", "side view"),
    "both_views": ("6", "both views"),
    "no_unseen": ("7", "without the unseen term"),
    "no_upright": ("7", "without the upright term"),
    "no_smooth": ("7", "without the smooth term"),
}
# On the dev split, then on the test split.
BACK_TRANSLATION: dict[str, dict[str, tuple[Pair, Pair]]] = {
    "phoenix": {
        FRONTAL: ((24.16, 49.12), (25.46, 49.68)),
        REAL_KEYPOINTS: ((22.94, 48.81), (24.95, 49.13)),
        "smplify_x": ((19.21, 44.28), (19.69, 43.65)),
        "side": ((22.60, 47.31), (23.49, 47.31)),
        "both_views": ((24.69, 50.34), (26.54, 50.69)),
        "no_unseen": ((22.57, 47.25), (23.70, 47.62)),
        "no_upright": ((23.10, 47.93), (23.99, 48.00)),
        "no_smooth": ((23.64, 48.50), (24.36, 48.35)),
    },
    "csl": {
        FRONTAL: ((21.66, 49.69), (21.44, 49.80)),
        REAL_KEYPOINTS: ((22.14, 51.02), (21.29, 50.97)),
        "smplify_x": ((19.31, 46.46), (18.96, 46.71)),
        "side": ((20.44, 48.31), (20.03, 48.60)),
        "both_views": ((23.14, 52.13), (22.22, 51.47)),
    },
}


def _accuracies(*values: float) -> dict[str, float]:
    return dict(zip(("top1", "top5", "class_top1", "class_top5"), values, strict=True))


# From a stage to its table and its scores on the dev split.
COMPONENTS: dict[str, dict[str, tuple[str, dict[str, float]]]] = {
    "phoenix": {
        "text2gloss": ("text", {"bleu4": 29.27}),
        "connector": ("4", {"l1": 1.04}),
        "connector_fixed": ("4", {"l1": 1.83}),
        "connector_hands_only": ("4", {"l1": 1.22}),
        "connector_no_distances": ("4", {"l1": 1.34}),
    },
    "csl": {"text2gloss": ("text", {"bleu4": 31.88})},
    "wlasl": {
        "recogniser": ("5", _accuracies(46.20, 78.81, 43.72, 77.55)),
        "recogniser_3d": ("5", _accuracies(47.66, 79.71, 45.10, 78.16)),
    },
    "msasl": {
        "recogniser": ("5", _accuracies(51.81, 73.78, 48.52, 71.76)),
        "recogniser_3d": ("5", _accuracies(53.10, 75.06, 49.71, 72.71)),
    },
}
