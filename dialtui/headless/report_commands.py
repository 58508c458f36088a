"""dialtui report and dialtui bound."""

from pathlib import Path

from dialtui.errors import InputError
from dialtui.headless.console import say, show, show_json, show_table, terminal_width
from dialtui.report import bound
from dialtui.report.formats import SUFFIXES, render, text
from dialtui.report.results import Report
from dialtui.runs.plan import Plan


def check_format(format: str) -> str:
    if format.lower() not in SUFFIXES:
        raise InputError(f"--format cannot be {format}; give one of {', '.join(SUFFIXES)}.")
    return format.lower()


def show_report(report: Report, format: str, whole: bool) -> None:
    if format == "text":
        print(text.render(report, terminal_width(), brief=not whole), end="")
    else:
        print(render(report, format), end="")


def save_figures(report: Report, folder: Path) -> None:
    from dialtui.report.figures import write_figures  # matplotlib loads slowly

    try:
        paths = write_figures(report, folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}); give another.") from None
    if len(paths) > 2:
        say(f"Wrote {', '.join(dict.fromkeys(p.stem for p in paths))} in {folder}, as PDF and PNG.")
    else:
        say(f"Wrote {' and '.join(map(str, paths))}." if paths else "No run is done, so no figure.")


def show_bound(plan: Plan, sigma: float, as_json: bool) -> None:
    if all(entry.spec.mode == "regression" for entry in plan.entries):
        raise InputError(
            "The DIAL paper's bounds are for few-shot runs, and this is regression; "
            "`dialtui report` sets it against the best possible predictor."
        )
    run = plan.only_run()
    if not 1e-9 <= sigma <= 1e9:
        raise InputError(f"--sigma cannot be {sigma}; give a positive number such as 0.01.")
    terms = bound.measured_terms(run, sigma)
    if as_json:
        measured = [term._asdict() for term in terms]
        parts = {"terms": measured, "unmeasurable": bound.UNMEASURABLE, "warning": bound.WARNING}
        show_json({"run": run.id, **parts})
        return
    show_table(["Measured", "Value", ""], [[t.name, f"{t.value:.4g}", t.meaning] for t in terms])
    show("")
    show_table(["Cannot be measured", ""], map(list, bound.UNMEASURABLE.items()))
    show("")
    show(bound.WARNING)
