"""`audit` beside cleanlab, on the same features and the same wrong labels.

cleanlab gets 5-fold cross-validated logistic regression on unit-length features. "Default" is
scikit-learn's C = 1 with cleanlab's own score. "Best" picks, for each row and knowing the answer,
among C = 1 and 10 and two of its scores. Exits with 1 if audit is behind the default.
"""

import sys
import time
from pathlib import Path

import numpy as np
from cleanlab.count import num_label_issues
from cleanlab.rank import get_label_quality_scores
from features import Labelled, arguments, labelled_features, unit
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from dialtui.data.noise.confusion import read_confusion
from dialtui.errors import InputError
from dialtui.models.label_model import LabelModel

LOOK_ALIKES = 3


def transitions(kind: str, data: Labelled, confusion: Path | None) -> np.ndarray:
    """[true, given], for the labels that are changed."""
    same = np.eye(len(data.classes))
    if kind != "confusion":
        return np.roll(same, 1, axis=1) if kind == "pair" else 1 - same
    try:
        if confusion:
            return read_confusion(confusion, data.classes)
    except InputError:
        print(f"({confusion.name} is of other classes, so each goes to its look-alikes.)")
    centres = unit(same[data.labels].T @ unit(data.features))
    nearest = np.argsort(2 * same - centres @ centres.T, axis=1)[:, :LOOK_ALIKES]
    return same[nearest].sum(1)


def spoiled(truth: np.ndarray, matrix: np.ndarray, rate: float, seed: int) -> np.ndarray:
    random, given = np.random.default_rng(seed), truth.copy()
    for label, row in enumerate(matrix):
        members = np.flatnonzero(truth == label)
        if row.any():
            chosen = random.choice(members, round(rate * len(members)), replace=False)
            given[chosen] = random.choice(len(row), len(chosen), p=row / row.sum())
    return given


def compare(data: Labelled, given: np.ndarray) -> list[float]:
    wrong = given != data.labels
    start = time.process_time()
    model = LabelModel(data.features, given, data.skill)
    odds, seconds = model.log_odds(), time.process_time() - start
    theirs = []
    for strength in (10, 1):  # the default last, whose time and estimate are reported
        start = time.process_time()
        regression = LogisticRegression(C=strength, max_iter=1000)
        chances = cross_val_predict(regression, unit(data.features), given, method="predict_proba")
        for method in ("normalized_margin", "self_confidence"):
            quality = get_label_quality_scores(given, chances, method=method)
            theirs.append(average_precision_score(wrong, -quality))
        their_seconds = time.process_time() - start
    precisions = [average_precision_score(wrong, odds), theirs[-1], *theirs]
    rates = [wrong.mean(), expit(odds).mean(), num_label_issues(given, chances) / len(given)]
    suggested = (model.alternatives() == data.labels)[wrong].mean()
    return [*rates, suggested, seconds, their_seconds, *precisions]


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--confusion", type=Path, help="A matrix, for the datasets that it names.")
    parser.add_argument("--rates", nargs="+", type=float, default=[0.2])
    parser.add_argument("--seeds", type=int, default=3)
    asked, behind = parser.parse_args(), False
    print(
        "| Data | Noise | AP: audit | cleanlab, default | cleanlab, best | Wrong | Estimate: audit "
        "| cleanlab | Suggestions right | CPU s: audit | cleanlab |"
    )
    for name in asked.datasets:
        data = labelled_features(name, asked.split, asked.model)
        for kind in ("symmetric", "pair", "confusion"):
            matrix = transitions(kind, data, asked.confusion)
            for rate in asked.rates:
                noisy = (spoiled(data.labels, matrix, rate, seed) for seed in range(asked.seeds))
                means = np.mean([compare(data, given) for given in noisy], 0)
                shares, seconds, (ours, default, *others) = np.split(means, [4, 6])
                cells = [f"{x:.3f}" for x in (ours, default, max(others))]
                cells += [f"{x:.1%}" for x in shares] + [f"{x:.2f}" for x in seconds]
                print(f"| {name} | {kind} | {' | '.join(cells)} |", flush=True)
                behind |= ours <= default
        clean = expit(LabelModel(data.features, data.labels, data.skill).log_odds()).mean()
        print(f"({name} has {len(data.labels):,} images; as given, audit estimates {clean:.1%}.)")
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
