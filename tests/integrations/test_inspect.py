import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import afield
from afield.evaluation.running.replay import first_difference
from servers import needs, run
from support import refused

WINNER, BOASTER, WANDERER = afield.generate("household", "task", count=3, seed=4, rooms=1)


class Model(BaseHTTPRequestHandler):
    """An OpenAI endpoint that wins one scenario, claims to have won another, and never finishes a third."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        turn = sum(message["role"] == "tool" for message in messages)
        message = {"role": "assistant", "content": "The episode is over: you won."}
        if BOASTER.instruction not in (opening := messages[1]["content"]):
            command = WINNER.witness[turn] if WINNER.instruction in opening else "look"
            function = {"name": "act", "arguments": json.dumps({"command": command})}
            message["tool_calls"] = [{"id": f"call{turn}", "type": "function", "function": function}]
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {
            "model": "script",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": usage,
        }
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.mark.slow
def test_inspect_eval_scores_what_happened_in_each_episode(tmp_path):
    needs("inspect and llm", "inspect_ai", "openai")
    limit = len(WINNER.witness)
    settings = ["split=task", "episodes=3", "seed=4", "rooms=1", f"max_steps={limit}", "out=run"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        Thread(target=model.serve_forever, daemon=True).start()
        run(
            *(sys.executable, "-m", "inspect_ai", "eval", "afield/household"),
            *(f"-T{one}" for one in settings),
            *("--model", "openai-api/local/script", "--max-retries", "0"),
            *("--log-format", "json", "--display", "none"),
            folder=tmp_path,
            LOCAL_BASE_URL=f"http://127.0.0.1:{model.server_port}",
            LOCAL_API_KEY="none",
            XDG_DATA_HOME=tmp_path,
            XDG_CACHE_HOME=tmp_path,
        )
        model.shutdown()
    (log,) = (json.loads(path.read_text()) for path in (tmp_path / "logs").glob("*.json"))
    assert log["status"] == "success", log.get("error")
    scores = [sample["scores"]["success"] for sample in log["samples"]]
    assert [(score["value"], score["metadata"]["steps"]) for score in scores] == [
        ("C", limit),
        ("I", 0),
        ("I", limit),
    ]
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 1 / 3
    assert log["samples"][0]["metadata"]["scenario_id"] == WINNER.id
    traces = sorted(afield.load_run(tmp_path / "run").traces, key=lambda trace: trace.seed)
    assert [(trace.success, len(trace.steps)) for trace in traces] == [
        (True, limit),
        (False, 0),
        (False, limit),
    ]
    assert traces[0].agent.name.endswith("local/script") and not any(map(first_difference, traces))


def test_a_task_can_be_made_of_ones_own_scenarios():
    needs("inspect", "inspect_ai")
    from afield.integrations.inspect import make_task

    first, second = make_task([WINNER, BOASTER.to_dict()], commands=False).dataset
    assert first.input[-1].text.endswith(WINNER.instruction) and second.metadata["scenario_id"] == BOASTER.id
    with refused("afield.load_scenarios"):
        make_task("games/")
