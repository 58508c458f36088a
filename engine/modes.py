"""The mode that a run asks for, on the data that it was launched with."""

from dialtui.data.library import Library
from dialtui.engine.contract import Mode
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.hardware import Hardware
from dialtui.engine.regression.mode import Regression
from dialtui.runs.folder import Request


def open_mode(request: Request, hardware: Hardware) -> Mode:
    if request.spec.mode == "regression":
        tasks = Library().regression_inputs(request.spec)
        request.check_inputs(tasks.fingerprints)
        return Regression(tasks, hardware)
    images = Library().inputs(request.spec)
    request.check_inputs(images.fingerprints)
    return FewShot(request.spec, images, hardware)
