import errno
import json
import os
import threading
import time
from pathlib import Path

import pytest
from models import STALL, TRICKLE, design, fake, said

import afield
from support import FLAT_PLAN, flat, refused

KEY = "sk-test/0123456789abcdef"
LOOK = "Action: look"
SOON = {"Retry-After": "0.01"}


@pytest.fixture(autouse=True)
def own_variables(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


def play(folder, server, *settings, steps=2, scenarios=None, **options):
    agent = design(folder, 'reasoner = "react"', "[model]", "examples = 0", *settings)
    run = afield.run(agent, scenarios or [flat()], model="m", base_url=server.url, max_steps=steps, **options)
    return run.traces[0]


def test_without_an_endpoint_it_says_how_to_give_one():
    with refused("--model NAME and --base-url URL"):
        afield.run("react", [flat()], model="m")


def test_a_busy_server_is_waited_for_as_long_as_it_asks(tmp_path):
    times = []

    def busy(_):
        times.append(time.monotonic())
        return (429, {"Retry-After": "0.7"}, "{}") if len(times) == 1 else (500, SOON, "oops")

    with fake(busy, busy, LOOK) as server:
        trace = play(tmp_path, server)
    assert times[1] - times[0] >= 0.7  # Its own first back-off is at most half a second.
    assert ([step.action for step in trace.steps], trace.tokens) == (["look", "look"], 220)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((429, SOON, "slow down"), "answered 429: slow down"),
        ((500, SOON, f"bad header {KEY}"), "answered 500: bad header [key]"),
        ((401, {}, f"wrong key {KEY[:12]}***"), "does not accept the key"),
        (STALL, "gave no answer in 0.3 s"),
        (TRICKLE, "no whole chat completion"),
        ((200, {}, ""), "no whole chat completion"),
        ((200, {}, "<html>"), "no whole chat completion"),
        ((200, {}, '{"choices": []}'), "no whole chat completion"),
        ((200, {"Content-Length": "999"}, said(LOOK)[2][:40]), "no whole chat completion"),
    ],
)
def test_a_lasting_fault_is_an_error_that_keeps_the_steps_before_it(tmp_path, answer, message):
    slow = answer in (STALL, TRICKLE)
    with fake(LOOK, answer) as server:
        trace = play(tmp_path, server, "retries = 0", *["timeout = 0.3"] * slow)
    assert trace.outcome == "error" and message in trace.error and KEY[:12] not in trace.to_json()
    assert (len(trace.steps), trace.tokens) == (1, 110) and "Commands: " in trace.notes["prompt"]


@pytest.mark.parametrize("answer", [STALL, (200, {}, '{"choices": [{"mess')])
def test_a_passing_fault_is_tried_again(tmp_path, answer):
    with fake(answer, LOOK) as server:
        assert play(tmp_path, server, "timeout = 1", steps=1).steps[0].action == "look"


@pytest.mark.parametrize(
    "answer",
    [
        said(""),
        said(None),
        said("Action: go to cabinet 1", "length"),
        "la\n\ud800 la\nla",
        "<think>Action: x",
    ],
)
def test_an_empty_cut_or_senseless_reply_is_asked_again_and_then_costs_a_step(tmp_path, answer):
    with fake(answer, LOOK, answer) as server:
        trace = play(tmp_path, server, out=tmp_path / "run")
    assert [(step.action, step.tokens) for step in trace.steps] == [("look", 220), ("", 220)]
    assert trace.outcome == "truncated" and afield.load_run(tmp_path / "run").traces == [trace]


def test_the_budget_ends_an_episode_that_would_pass_it(tmp_path):
    with fake(said(LOOK, tokens=(900, 100))) as server:
        trace = play(tmp_path, server, "tokens_per_episode = 3200", steps=50)
    assert (trace.outcome, trace.tokens, len(server.requests)) == ("truncated", 3000, 3)
    assert "budget" in trace.notes["stopped"]


def test_each_try_has_a_budget_of_its_own(tmp_path):
    agent = design(tmp_path, 'reasoner = "react"', "model = {examples = 0, tokens_per_episode = 3200}")
    with fake(said(LOOK, tokens=(900, 100))) as server:
        run = afield.run(agent, [flat()], model="m", base_url=server.url, trials=2)
    assert [trace.tokens for trace in run.traces] == [3000, 3000]


def test_a_budget_that_allows_no_call_is_an_error_and_not_a_lost_episode(tmp_path):
    with fake(LOOK) as server:
        trace = play(
            tmp_path, server, "tokens_per_episode = 3000", "request.max_tokens = 5000", "context = 999"
        )
    assert "tokens_per_episode is 3000" in trace.error and not server.requests


def test_the_requests_keys_keep_their_case_though_others_need_not(tmp_path):
    with fake(LOOK) as server:
        play(tmp_path, server, "Request = {topK = 3, extra = {maxOutput = 1}}", steps=1)
    assert (server.requests[0]["topK"], server.requests[0]["extra"]) == (3, {"maxOutput": 1})


def test_a_key_in_place_of_its_variable_is_refused_unquoted(tmp_path):
    with fake(LOOK) as server, refused("key_variable") as caught:
        play(tmp_path, server, 'key_variable = "hf_secret"')
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('{"version": 2, "parts": []}', "format version is 2; this afield reads 1"),
        ("{}", "not a reply that afield saved"),
        ('{"version": 1}', "not a reply that afield saved"),
        ("[1]", "not a reply that afield saved"),
        ('{"version": 1, "te', "not a reply that afield saved"),
    ],
)
def test_a_cached_file_that_it_cannot_read_is_named_and_left_alone(tmp_path, saved, message):
    with fake(LOOK) as server:
        play(tmp_path, server, 'cache = "replies"', steps=1)
        (path,) = (tmp_path / "replies").iterdir()
        path.write_text(saved)
        error = play(tmp_path, server, 'cache = "replies"', steps=1).error
    assert path.name in error and message in error and path.read_text() == saved


@pytest.mark.parametrize("trouble", [errno.ENOSPC, errno.EROFS])
def test_a_cache_that_cannot_be_written_still_answers_and_says_so_at_a_miss(tmp_path, monkeypatch, trouble):
    def fail(*_):
        raise OSError(trouble, os.strerror(trouble))

    with fake(LOOK) as server:
        play(tmp_path, server, 'cache = "replies"', steps=1)
        monkeypatch.setattr(Path, "replace", fail)
        trace = play(tmp_path, server, 'cache = "replies"', steps=2)
    assert len(trace.steps) == 1 and trace.error.startswith("the reply cache cannot be written: ")
    assert str(tmp_path / "replies") in trace.error and trace.error.endswith(os.strerror(trouble))
    assert len(list((tmp_path / "replies").iterdir())) == 1


def test_a_cached_run_calls_nothing_and_the_key_is_nowhere(tmp_path):
    agent = design(
        tmp_path, 'reasoner = "react"', "reflection = true", 'model = {examples = 0, cache = "replies"}'
    )
    with fake(f"Thought: my key is {KEY}\n{LOOK}") as server:
        options = {"scenarios": [flat()], "model": "m", "base_url": server.url, "max_steps": 2, "judge": 0}
        for name in "ab":
            afield.evaluate(agent, out=tmp_path / name, **options)
    assert [request["key"] for request in server.requests] == [f"Bearer {KEY}"] * 3  # Two steps and a lesson.
    assert (tmp_path / "a/episodes.jsonl").read_bytes() == (tmp_path / "b/episodes.jsonl").read_bytes()
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*.*"))


@pytest.mark.parametrize(
    "address", ["http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret", "secret"]
)
def test_an_address_that_may_hold_a_secret_is_refused_unquoted(address):
    with refused("base URL") as caught:
        afield.run("react", [flat()], model="m", base_url=address)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("declared", [True, False])
def test_a_long_history_is_shortened_and_keeps_the_task(tmp_path, declared):
    def narrow(request):
        if len(json.dumps(request["messages"])) > 3000:
            return 400, {}, '{"error": {"message": "the request exceeds the available context size"}}'
        return LOOK

    with fake(narrow) as server:
        trace = play(tmp_path, server, *["context = 1100"] * declared, steps=30)
    assert (trace.outcome, len(trace.steps)) == ("truncated", 30) and trace.steps[-1].notes["left_out"] > 10
    assert (len(server.requests) == 30) == declared
    assert all("put a hot apple on a desk" in one["messages"][0]["content"] for one in server.requests)
    assert trace.steps[-1].notes["prompt"] == trace.steps[1].notes["prompt"]


def test_threads_wait_on_the_server_together(tmp_path):
    together = threading.Barrier(4, timeout=20)
    with fake(lambda _: together.wait() * "" + f"Action: {FLAT_PLAN[0]}") as server:
        play(tmp_path, server, "retries = 0", steps=1, scenarios=[flat()] * 4, threads=4)
    assert len(server.requests) == 4 and not together.broken
