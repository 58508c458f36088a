"""Regression's test results along the noise and across the sets, with a panel for each column."""

from collections.abc import Callable

from dialtui.data.regression.test_sets import IN_TASK, WATCHED_LEVEL
from dialtui.report.chart import Chart, Plate, Point
from dialtui.report.fit_lines import Line, as_published, in_task, limit_of, out_of_task
from dialtui.report.measures import Fit
from dialtui.report.results import Report, Result
from dialtui.report.sweep_charts import sweep_plate

Panel = Callable[[str, list[Result]], Chart]  # from a column's name and finished results

_CAPTION = "Mean and 95% interval over seeds; with one seed, NLL's interval is over tasks."
_MOST_ACROSS = 4


def fit_plates(report: Report) -> list[Plate]:
    groups = {
        "poster": [as_published(report)],
        "in-task": [in_task(report, "nll")],
        "out-of-task": [out_of_task(report, "nll", WATCHED_LEVEL)],
        "rmse": [in_task(report, "rmse"), out_of_task(report, "rmse", WATCHED_LEVEL)],
    }
    plates = [
        by_column(report, name, _CAPTION, [_panel(line) for line in lines if line.fits])
        for name, lines in groups.items()
        if lines[0].fits
    ]
    sweep = sweep_plate(report, "sweep", [Fit("nll", IN_TASK, WATCHED_LEVEL)])
    # Over names, it would only repeat a slice of the others.
    is_telling = report.plan.experiment.layout.x or not any(c.categorical for c in sweep.charts)
    return [*plates, sweep] if is_telling else plates


def by_column(report: Report, name: str, caption: str, panels: list[Panel]) -> Plate:
    """A row of charts for each kind of panel."""
    columns = report.done.items()
    drawn = [panel(column, results) for panel in panels for column, results in columns]
    across = min(max(2, len(columns)), _MOST_ACROSS)
    return Plate(name, caption, [chart for chart in drawn if chart.series], across)


def _panel(line: Line) -> Panel:
    is_one_set = len({fit.noise for fit in line.fits.values()}) > 1

    def panel(column: str, results: list[Result]) -> Chart:
        fits = [fit for fit in line.fits.values() if fit in results[0].measures]
        placed = {fit.noise if is_one_set else n: fit for n, fit in enumerate(fits)}
        ticks = {x: f"{x:g}" if is_one_set else fit.set for x, fit in placed.items()}
        x_title = "noise s" if is_one_set else "set"
        chart = Chart(column, x_title, ticks, not is_one_set, y_title=line.title, unit="")
        for x, fit in placed.items():
            for result in results:
                if own := result.summary(fit.value):
                    point = Point(x, own.mean, result.interval(fit.value, fit.interval) or 0)
                    chart.series.setdefault(result.row, []).append(point)
            if limit := limit_of(results, fit):
                chart.references.setdefault("limit", []).append(Point(x, limit.mean))
        return chart

    return panel
