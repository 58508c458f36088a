"""An experiment's [report] table: how results are laid out, and what they are compared with."""

from typing import Any

from pydantic import ValidationError

from dialtui.errors import InputError
from dialtui.phrases import nearest
from dialtui.spec.section import Section


class Layout(Section):
    title: str = ""
    notes: list[str] = []
    columns: str | None = None  # an axis, besides those that change the data or the noise
    baseline: dict[str, Any] = {}  # axis -> value; unset: plain, no curriculum, or the first
    compare: bool = True  # whether rows are comparable at all
    best: bool = True  # whether to mark each column's best row
    x: str | None = None  # the figure's horizontal axis: an axis, or any setting
    panels: str | None = None  # likewise, with a panel for each value
    # By benchmark, method and shots; in regression, by noisy share, order and the test's noise.
    published: dict[str, dict[str, dict[int | float, float]]] = {}
    published_notes: dict[str, str] = {}  # benchmark -> a footnote to its published figures
    protocol: dict[str, Any] | None = None  # the experiment as it was before any change
    fallback: str | None = None  # the preset that runs instead where all the data is missing


def read_layout(table: Any) -> Layout:
    try:
        return Layout.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(["report", *map(str, problem["loc"])])
        if problem["type"] == "extra_forbidden":
            known = nearest(str(problem["loc"][0]), Layout.model_fields)
            raise InputError(f"There is no setting {key}; did you mean report.{known}?") from None
        raise InputError(f"{key} is not valid; {problem['msg'].lower()}.") from None
