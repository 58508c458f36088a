import json
import math

import pytest
from builders import dialtui
from engine_builders import loop_of

from dialtui import atomic
from dialtui.engine.fewshot.bound import measure
from dialtui.report.bound import Sizes, c1, c2, confidence


def finished(settings):
    run, loop = loop_of(settings)
    atomic.write_json(run.result_path, loop.run())
    return run


def test_the_sample_size_terms():
    sizes = Sizes(tasks=400, primary_images=400, auxiliary_images=100)
    squares, shares = 0.25 / 400 + 0.25 / 100, 0.5 / 400 + 0.5 / 100
    assert c1(0.5, sizes) == pytest.approx(
        2 * (2 * squares * math.log(40)) ** 0.5 + 2 * shares**0.5
    )
    assert c2(sizes) == pytest.approx((2 * math.log(20)) ** 0.5 * (1 / 20 + 1 / 10))
    assert confidence(400) == pytest.approx((math.log(40) + math.log(100)) / 400)


def test_one_adam_step_moves_each_weight_by_the_learning_rate():
    run = finished({"train.steps": 1, "train.lr": 0.01, "method.name": "plain"})
    measured = measure(run)
    assert measured["squared_shift"] == pytest.approx(measured["weights"] * 0.01**2, rel=0.05)
    assert list(measured["risks"]) == ["primary"]


def test_the_command_names_what_it_cannot_measure_and_gives_no_sum():
    run = finished({"noise.ratio": 0.4, "train.steps": 30})
    document = json.loads(dialtui("bound", run.id, "--json", "--sigma", "0.1").stdout)
    terms = {term["name"]: term["value"] for term in document["terms"]}
    assert terms["risk, primary, cleansed"] < terms["risk, primary"]
    assert terms["risk, auxiliary"] < terms["risk, primary"]
    assert terms["lost to cleansing"] == pytest.approx(7 / 15)
    assert terms["KL / λ"] == pytest.approx(terms["KL"] / 60)
    assert {"W1", "c1", "c2"} < terms.keys()
    assert "λ_pri" in document["unmeasurable"]
    assert "no guarantee" in document["warning"]


def test_an_unfinished_run_is_refused():
    refused = dialtui("bound", loop_of()[0].id)
    assert refused.returncode == 2
    assert "is not done" in refused.stderr
