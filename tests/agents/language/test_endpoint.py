import errno
import json
import os
import re
import threading
import time
from pathlib import Path

import pytest
from models import STALL, TRICKLE, design, fake, said

import afield
from afield.agents.agent import Outage
from afield.agents.language import transport
from afield.agents.language.protocol import read_completion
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


def outage(message):
    return pytest.raises(Outage, match=re.escape(message))


def error(status, message, code=None):
    return status, SOON, json.dumps({"error": {"message": message, "code": code}})


def test_without_an_endpoint_it_says_how_to_give_one():
    with refused("--model NAME and --base-url URL"):
        afield.run("react", [flat()], model="m")


@pytest.mark.slow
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
        (error(402, "Insufficient Balance"), "answered 402"),
        (error(403, "no"), "answered 403"),
        (error(404, "The model does not exist"), "does not exist"),
        (error(400, "Unsupported value: 'temperature' does not support 0"), "'temperature' does not"),
        (error(400, "Unrecognized request argument supplied: context"), "Unrecognized"),
        (error(200, "upstream\x1b is down"), "is down"),
        (said("Action: lo", "insufficient_system_resource"), "no whole chat completion"),
        (STALL, "gave no answer in 0.3 s"),
        (TRICKLE, "gave no answer in 0.3 s"),
        ((200, {}, ""), "no whole chat completion"),
        ((200, {}, "<html>"), "no whole chat completion"),
        ((200, {}, '{"choices": []}'), "no whole chat completion"),
        ((200, {"Content-Length": "999"}, said(LOOK)[2][:40]), "no whole chat completion"),
    ],
)
def test_a_lasting_fault_is_an_outage_that_names_its_cause(tmp_path, answer, message):
    settings = ["timeout = 0.3"] if answer in (STALL, TRICKLE) else []
    with fake(answer) as server, outage(message) as caught:
        play(tmp_path, server, "retries = 0", *settings)
    assert KEY[:12] not in str(caught.value)


def test_a_server_that_is_gone_is_an_outage(tmp_path):
    with fake(LOOK) as server:
        pass
    with outage("cannot be reached"):
        play(tmp_path, server, "retries = 0")


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        (error(429, "You exceeded your current quota", "insufficient_quota"), 1),
        (error(429, "You exceeded your current quota. Please retry in 9s", 429), 5),
        ((429, {"Retry-After": "3600"}, "{}"), 1),
        ((503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, "{}"), 1),
    ],
)
def test_only_what_may_soon_pass_is_retried(tmp_path, answer, requests):
    with fake(answer) as server, outage("answered"):
        play(tmp_path, server)
    assert len(server.requests) == requests


def test_a_request_that_took_all_the_time_for_retrying_is_the_last(tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "_MAX_RETRYING", 0.3)
    with fake(STALL) as server, outage("gave no answer"):
        play(tmp_path, server, "timeout = 0.3", "retries = 100")
    assert len(server.requests) <= 1


def test_the_command_fails_and_gives_no_success_rate_when_no_reply_is_whole(cli):
    with fake(said(None, "length", reasoning_content="Let me see")) as server:
        status, output, messages = cli(f"run household --agent react --model m --base-url {server.url}")
    assert status != 0 and "%" not in output and "cut off" in messages


def test_an_outage_while_reflecting_is_not_swallowed():
    with fake(LOOK, error(404, "gone")) as server, outage("gone"):
        afield.run("reflexion", [flat()], model="m", base_url=server.url, max_steps=1)


def test_the_same_run_is_finished_once_the_server_is_back(tmp_path):
    with fake(LOOK, error(402, "Insufficient Balance"), *(f"Action: {one}" for one in FLAT_PLAN)) as server:
        with outage("402"):
            play(tmp_path, server, steps=20, out=tmp_path / "run")
        play(tmp_path, server, steps=20, out=tmp_path / "run")
    assert [trace.outcome for trace in afield.load_run(tmp_path / "run").traces] == ["success"]


def test_by_default_only_the_model_and_the_messages_are_sent(tmp_path):
    with fake(LOOK) as server:
        play(tmp_path, server, steps=1)
    assert set(server.requests[0]) == {"model", "messages", "key"}


@pytest.mark.parametrize("answer", [STALL, (200, {}, '{"choices": [{"mess')])
def test_a_passing_fault_is_tried_again(tmp_path, answer):
    with fake(answer, LOOK) as server:
        assert play(tmp_path, server, "timeout = 1", steps=1).steps[0].action == "look"


UNUSABLE = [
    (said(""), "empty"),
    (said(None, reasoning_content="Action: help"), "empty"),
    (said("<think>Action: help"), "empty"),
    (said(None, "length", reasoning_content="Let me see"), "cut off"),
    (said("Action: go to cabinet 1", "length"), "cut off"),
    (said("Action: help\nNo, wait", "length"), "cut off"),
    (said("Action: help", "content_filter"), "filtered"),
    (said("Action: go to cab", "SAFETY"), "filtered"),
    (said("Action: go to cab", "MAX_TOKENS"), "cut off"),
    (said(None, refusal="I cannot help with that."), "filtered"),
    (said([{"type": "refusal", "refusal": "No."}]), "filtered"),
    (error(400, "The response was filtered due to the prompt", "content_filter"), "filtered"),
]


@pytest.mark.parametrize(("answer", "fault"), UNUSABLE)
def test_an_unusable_reply_is_no_step_and_stays_out_of_the_history(tmp_path, answer, fault):
    with fake(answer, LOOK) as server:
        trace = play(tmp_path, server)
    assert [step.action for step in trace.steps] == ["look", "look"]
    assert trace.steps[0].notes["asked_again"] == fault
    assert [one["content"] for one in server.requests[-1]["messages"] if one["role"] == "assistant"] == [LOOK]


@pytest.mark.parametrize(("answer", "fault"), UNUSABLE)
def test_replies_that_stay_unusable_stop_the_run_and_are_not_cached(tmp_path, answer, fault):
    with fake(answer) as server, outage(f"was {fault}.") as caught:
        play(tmp_path, server, 'cache = "replies"', steps=100)
    assert len(server.requests) == 3 and 'unanswered = "lose"' in str(caught.value)
    assert not list((tmp_path / "replies").iterdir())


def test_the_setting_that_the_message_names_finishes_the_same_run(tmp_path):
    with fake(LOOK, said("", "content_filter")) as server:
        options = {"scenarios": [flat()] * 2, "steps": 1, "out": tmp_path / "run"}
        with outage("filtered"):
            play(tmp_path, server, **options)
        play(tmp_path, server, 'unanswered = "lose"', **options)
    first, second = afield.load_run(tmp_path / "run").traces
    assert (len(first.steps), len(second.steps), second.outcome) == (1, 0, "truncated")
    assert "filtered" in second.notes["stopped"]


def test_a_cached_run_takes_the_same_path_past_an_unusable_reply(tmp_path):
    with fake(said("Action: he", "length"), error(400, "prompt is too long"), LOOK) as server:
        first, second = (play(tmp_path, server, 'cache = "replies"') for _ in range(2))
    assert first.steps == second.steps and len(server.requests) == 4


def test_samples_are_cached_apart_for_each_seed(tmp_path):
    with fake(LOOK, "Action: help") as server:
        traces = [play(tmp_path, server, 'cache = "replies"', steps=1, seed=seed) for seed in (0, 1, 0)]
    assert [trace.steps[0].action for trace in traces] == ["look", "help", "look"]


def test_a_whole_answer_with_no_command_is_asked_again_and_then_costs_a_step(tmp_path):
    senseless = "la\n\ud800 la\nla"
    with fake(senseless, LOOK, senseless) as server:
        trace = play(tmp_path, server, out=tmp_path / "run")
    assert [(step.action, step.tokens) for step in trace.steps] == [("look", 220), ("", 220)]
    assert trace.outcome == "truncated" and afield.load_run(tmp_path / "run").traces == [trace]


MUSING = "Action: help would be idle"


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        (said(LOOK, reasoning_content=MUSING), "reasoning"),
        (said(LOOK, reasoning=MUSING), "reasoning"),
        (said([{"type": "thinking", "thinking": MUSING}, {"type": "text", "text": LOOK}]), "reasoning"),
        (
            said([{"type": "thinking", "thinking": [{"type": "text", "text": MUSING}]}, "Action: ", "look"]),
            "reasoning",
        ),
        (f"<think>\n{MUSING}\n</think>\n\n{LOOK}", "reply"),
        (f"<think>{MUSING * 4000}</think>{LOOK}", "reply"),
        (f"{MUSING}\n</think>\n{LOOK}", "reply"),
        (f"[THINK]{MUSING}[/THINK]{LOOK}", "reply"),
        (f"{LOOK}\n<thinking>{MUSING}</thinking>", "reply"),
    ],
    ids=range(9),
)
def test_thinking_is_kept_in_the_trace_and_neither_obeyed_nor_sent_back(tmp_path, answer, note):
    with fake(answer) as server:
        trace = play(tmp_path, server)
    assert [step.action for step in trace.steps] == ["look", "look"] and MUSING in trace.steps[0].notes[note]
    assert server.requests[1]["messages"][2] == {"role": "assistant", "content": LOOK}


VLLM = [
    "'max_tokens' or 'max_completion_tokens' is too large: {0}. This model's maximum context length is 4096 "
    "tokens and your request has 3900 input tokens ({0} > 4096 - 3900).",
    "This model's maximum context length is 4096 tokens. However, you requested 9999 tokens (3900 in the "
    "messages, {0} in the completion). Please reduce the length of the messages or completion.",
    "This model's maximum context length is 4096 tokens. However, you requested {0} output tokens and your "
    "prompt contains at least 3900 input tokens",
]


@pytest.mark.parametrize(
    "message",
    [
        *VLLM,
        "max_tokens={0} cannot be greater than max_model_len=max_total_tokens=4096.",
        "Unsupported parameter: 'max_tokens' is not supported with this model.",
    ],
)
def test_a_complaint_about_max_tokens_is_not_read_as_a_long_prompt(tmp_path, message):
    with fake(error(400, message.format(5000))) as server, outage("change max_tokens"):
        play(tmp_path, server, "request.max_tokens = 5000")
    assert len(server.requests) == 1


@pytest.mark.parametrize("message", VLLM)
def test_a_modest_max_tokens_that_no_longer_fits_shortens_the_history(tmp_path, message):
    with fake(LOOK, LOOK, LOOK, error(400, message.format(512)), LOOK) as server:
        trace = play(tmp_path, server, "request.max_tokens = 512", steps=4)
    assert len(trace.steps) == 4 and trace.steps[3].notes["left_out"]


def test_by_default_no_budget_ends_an_episode(tmp_path):
    with fake(said(LOOK, tokens=(100, 400_000))) as server:
        assert len(play(tmp_path, server, steps=4).steps) == 4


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


def test_a_budget_that_allows_no_call_is_not_a_lost_episode(tmp_path):
    with fake(LOOK) as server, outage("tokens_per_episode is 3000"):
        play(tmp_path, server, "tokens_per_episode = 3000", "request.max_tokens = 5000", "context = 999")
    assert not server.requests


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
        with outage(message) as caught:
            play(tmp_path, server, 'cache = "replies"', steps=1)
    assert path.name in str(caught.value) and path.read_text() == saved


@pytest.mark.parametrize("trouble", [errno.ENOSPC, errno.EROFS])
def test_a_cache_that_cannot_be_written_still_answers_and_says_so_at_a_miss(tmp_path, monkeypatch, trouble):
    def fail(*_):
        raise OSError(trouble, os.strerror(trouble))

    with fake(LOOK) as server:
        play(tmp_path, server, 'cache = "replies"', steps=1)
        monkeypatch.setattr(Path, "replace", fail)
        assert len(play(tmp_path, server, 'cache = "replies"', steps=1).steps) == 1
        with outage("the reply cache cannot be written: ") as caught:
            play(tmp_path, server, 'cache = "replies"', steps=2)
    assert str(tmp_path / "replies") in str(caught.value) and os.strerror(trouble) in str(caught.value)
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


def test_a_completion_that_holds_an_error_is_no_reply():
    choice = {"message": {"content": "Action: go to cab"}, "finish_reason": None, "error": {"code": 502}}
    with pytest.raises(ValueError, match="holds an error"):
        read_completion(json.dumps({"choices": [choice]}), [])
