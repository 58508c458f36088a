"""What each method or model of a plan will do, in a line."""

from collections.abc import Iterator, Sequence

from dialtui.phrases import counted
from dialtui.runs.plan import PlannedRun
from dialtui.runs.titles import method_title
from dialtui.spec.method_table import Method
from dialtui.spec.methods import METHODS


def formulas(entries: list[PlannedRun]) -> Iterator[tuple[str, str]]:
    """Each under its title, with a symbol for what is swept."""
    methods: dict[str, list[Method]] = {}
    models: dict[str, list[PlannedRun]] = {}
    for entry in entries:
        if entry.spec.mode == "regression":
            models.setdefault(method_title(entry.spec), []).append(entry)
        else:
            methods.setdefault(entry.spec.method.declaration.title, []).append(entry.spec.method)
    yield from ((title, _fewshot(variants)) for title, variants in methods.items())
    yield from ((title, _regression(variants)) for title, variants in models.items())


def _shared(values: Sequence[float], symbol: str, form: str = "g") -> str:
    return format(values[0], form) if len(set(values)) == 1 else symbol


def _regression(variants: list[PlannedRun]) -> str:
    specs, loss = [entry.spec for entry in variants], "NLL"
    if specs[0].has_effect("model.kl_weight"):
        loss += f" + {_shared([spec.model.kl_weight for spec in specs], 'β')}·KL"
    requests = [entry.request for entry in variants if entry.request]
    counts = {(request.training_images, request.noisy_labels) for request in requests}
    if len(counts) != 1:
        return f"loss = {loss}"
    tasks, noisy = counts.pop()
    return f"loss = {loss}, on {counted(tasks, 'task')}, {noisy:,} of them noisy"


def _fewshot(variants: list[Method]) -> str:
    method, loss = variants[0], "primary"
    if method.name not in METHODS:
        return "the loss is its plug-in's own"
    if method.reads("reweigh"):
        return (
            "loss = cross-entropy over all classes"
            + ", weighed by trust in each label" * method.reweigh
        )
    if method.reads("alpha1"):
        terms = {
            "primary": _shared([m.alpha1 for m in variants], "α1"),
            "auxiliary": _shared([1 - m.alpha1 for m in variants], "(1 - α1)"),
            "W1": _shared([m.alpha2 for m in variants], "α2"),
        }
        loss = " + ".join(f"{weight}·{term}" for term, weight in terms.items() if weight != "0")
    if not method.reads("gamma") or all(m.cleanse == "none" for m in variants):
        return f"loss = {loss}"
    if thresholds := [m.threshold for m in variants if m.threshold]:
        return f"loss = {loss}, dropping losses from {_shared(thresholds, 'the threshold')}"
    share = _shared([m.gamma for m in variants], "γ", ".0%")
    return f"loss = {loss}, dropping {share} of queries"
