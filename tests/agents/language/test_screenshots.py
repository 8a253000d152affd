"""`react` sends screenshots through the real OpenAI client, to a scripted model that looks at them."""

import base64
import io
import json

import numpy as np
import pytest
from models import called, design, fake
from PIL import Image
from screenshots import by_coordinates

import afield
from afield.evaluation.running.replay import first_difference


def picture_in(request):
    url = request["messages"][-1]["content"][-1]["image_url"]["url"]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,")))))


@pytest.mark.parametrize(
    ("sees", "tools"), [("screenshot", False), pytest.param("both", True, marks=pytest.mark.slow)]
)
def test_a_model_that_clicks_by_coordinates_wins(tmp_path, sees, tools):
    (scenario,) = afield.generate("web", tasks="cart", length=(5, 8))
    player = by_coordinates(scenario)
    next(player)

    def answer(request):
        command = player.send(picture_in(request))
        return called(command) if tools else f"Thought: I see it.\nAction: {command}"

    agent = design(
        tmp_path, 'reasoner = "react"', "[model]", f'sees = "{sees}"', f"tools = {json.dumps(tools)}"
    )
    with fake(answer) as server:
        (trace,) = afield.run(agent, [scenario], model="m", base_url=server.url).traces
    assert trace.success and first_difference(trace) is None
    verbs = {turn.action.partition("(")[0] for turn in trace.steps}
    assert "mouse_click" in verbs and not verbs & {"click", "fill", "select_option"}
    assert ("RootWebArea" in json.dumps(server.requests[-1])) == (sees == "both")
