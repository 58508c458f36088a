"""`predict` beside plain mean prototypes, on the same 5-way episodes.

Exits with 1 unless, with 2 of 5 examples wrong (symmetric), it wins back half of what the
prototypes lose, and costs under 1 point when all are right.
"""

import sys

import numpy as np
from features import Labelled, arguments, labelled_features, unit

from dialtui.models.label_model import LabelModel

WAYS, QUERIES, WRONG, BINS = 5, 15, 2, 10
CASES = [(5, "none"), (5, "symmetric"), (5, "pair"), (5, "outlier"), (1, "none"), (2, "none")]


def episode(data: Labelled, shots: int, noise: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of the support [way, shot] and the queries [way, query]. A seed fixes all but noise."""
    random = np.random.default_rng(seed)
    classes = random.permutation(len(data.classes))
    members = (np.flatnonzero(data.labels == label) for label in classes[:WAYS])
    rows = np.array([random.choice(m, QUERIES + shots + WAYS * WRONG, False) for m in members])
    queries, support, spare = np.split(rows, [QUERIES, QUERIES + shots], axis=1)
    if noise == "outlier":
        outsiders = np.flatnonzero(np.isin(data.labels, classes[WAYS:]))
        support[:, :WRONG] = random.choice(outsiders, (WAYS, WRONG), replace=False)
    elif noise != "none":
        shifts = random.integers(1, 2 if noise == "pair" else WAYS, (WAYS, WRONG))
        sources = (np.arange(WAYS)[:, None] + shifts) % WAYS
        support[:, :WRONG] = spare[sources, np.arange(WAYS * WRONG).reshape(WAYS, WRONG)]
    return support, queries


def measure(data: Labelled, shots: int, noise: str, episodes: int) -> list[float]:
    """In percent: both accuracies, the 95% margin of their gap, mean confidence, and its error."""
    answers, plain, hits, confidences = np.repeat(range(WAYS), QUERIES), [], [], []
    for seed in range(episodes):
        support, queries = (data.features[rows] for rows in episode(data, shots, noise, seed))
        queries, means = np.concatenate(queries), unit(support).mean(1)
        plain.append((2 * unit(queries) @ means.T - (means**2).sum(1)).argmax(1) == answers)
        model = LabelModel(np.concatenate(support), np.repeat(range(WAYS), shots), data.skill)
        labels, chances = model.classify(queries)
        hits.append(labels == answers)
        confidences.append(chances)
    margin = 1.96 * (np.mean(hits, 1) - np.mean(plain, 1)).std(ddof=1) / np.sqrt(episodes)
    chances, right = np.ravel(confidences), np.ravel(hits)
    gaps = np.bincount(np.minimum(chances * BINS, BINS - 1).astype(int), chances - right)
    error = np.abs(gaps).sum() / len(chances)
    return [100 * x for x in (np.mean(plain), right.mean(), margin, chances.mean(), error)]


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--episodes", type=int, default=1000)
    asked, missed = parser.parse_args(), False
    print("| Data | Shots | Wrong | Mean prototypes | predict | ± | Confidence | ECE | Won back |")
    for name in asked.datasets:
        data = labelled_features(name, asked.split, asked.model)
        results = {case: measure(data, *case, asked.episodes) for case in CASES}
        clean, ours_clean = results[5, "none"][:2]
        missed |= ours_clean <= clean - 1
        for (shots, noise), figures in results.items():
            plain, ours = figures[:2]
            won = (ours - plain) / (clean - plain) if noise != "none" else None
            missed |= noise == "symmetric" and won < 0.5
            cells = [*(f"{x:.1f}" for x in figures), "" if won is None else f"{won:.0%}"]
            print(f"| {name} | {shots} | {noise} | {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
