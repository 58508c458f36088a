"""Results for regression runs, written so that a report's figures are known."""

from dialtui import atomic
from dialtui.data.regression.test_sets import POSTER, trials


def finish_fit(entry, above, validation=0):
    """The limit's NLL and RMSE are s. The run's NLL is `above` that, and its RMSE a tenth of it."""
    tests = []
    for trial in trials(entry.spec.tasks):
        for s in trial.levels:
            own = {"nll": s + above, "rmse": s + above / 10, "ci95": 0.05}
            own |= {"nll_one_sample": s + above + (2 if trial.name == POSTER else 1)}
            own |= {"coverage_50": 0.4, "coverage_90": 0.8, "coverage_95": 0.85}
            limit = {"nll": s, "rmse": s, "coverage_50": 0.5, "coverage_90": 0.9}
            limit = {f"oracle_{name}": x for name, x in (limit | {"coverage_95": 0.95}).items()}
            limit["gap_ci95"] = 0.03
            tests.append(
                {"set": trial.name, "noise": s, **own, **(limit if s else dict.fromkeys(limit))}
            )
    entry.run.write_request(entry.request)
    metrics = {"best_step": entry.spec.train.steps, "tests": tests, "val_nll": validation}
    atomic.write_json(entry.run.result_path, metrics, durable=False)
