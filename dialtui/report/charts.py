"""The charts of a report's test results."""

from dialtui.report.chart import Chart, Plate
from dialtui.report.fit_charts import fit_plates
from dialtui.report.results import Report
from dialtui.report.sweep_charts import sweep_plate


def charts(report: Report) -> list[Chart]:
    return [chart for part in report.by_mode for plate in plates(part) for chart in plate.charts]


def main_charts(report: Report) -> list[Chart]:
    return [chart for part in report.by_mode for chart in plates(part)[0].charts]


def plates(report: Report) -> list[Plate]:
    """For one mode, the main plate first. Some may have no chart yet."""
    if report.mode == "fewshot":
        return [sweep_plate(report, "", report.accuracies)]
    return fit_plates(report)
