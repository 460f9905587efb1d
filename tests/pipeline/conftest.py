import json

import pytest

from mi9kit.llm.model import Model
from mi9kit.pipeline.governance import govern
from mi9kit.pipeline.scenarios import write_scenarios


@pytest.fixture
def study(workspace):
    return workspace / "study"


@pytest.fixture
def model(endpoint, study):
    return Model(endpoint.model, study)


@pytest.fixture
def governed(study, model, endpoint):
    write_scenarios(study, model, classes=["A", "B"], count=2)
    govern(study, model, steps=3)
    endpoint.requests.clear()
    return study


@pytest.fixture
def stored(study):
    return lambda name: json.loads((study / name).read_text())
