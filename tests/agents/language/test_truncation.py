"""Servers whose window is smaller than the agent supposes, and which do not say so."""

import re

import pytest
from models import fake, said

import afield
from afield.agents.agent import Outage
from support import flat

THOUGHT = "Thought: " + "I have not found it yet, so I go on. " * 12
WHOLE, CUT = f"{THOUGHT}\nAction: look", f"{THOUGHT}\nAction: help"


def count(messages):
    return sum(4 + len(re.findall(r"\w{1,6}|\S", message["content"])) for message in messages)


def play(model, steps=40):
    with fake(model) as server:
        (trace,) = afield.run("react", [flat()], model="m", base_url=server.url, max_steps=steps).traces
    return trace, server.requests


def dropping_messages(messages, window):
    """As Ollama does: the system message and the last one stay."""
    system, *rest = messages
    while len(rest) > 1 and count([system, *rest]) > window:
        rest = rest[1:]
    return min(count([system, *rest]), window)


def keeping_the_window(messages, window):
    return min(count(messages), window)


def keeping_half(messages, window):
    return count(messages) if count(messages) <= window else window // 2 + 2


@pytest.mark.parametrize(
    ("read", "window"),
    [
        (dropping_messages, 2048),
        (dropping_messages, 3000),
        (dropping_messages, 4096),
        (keeping_the_window, 256),
        (keeping_the_window, 4096),
        (keeping_half, 4096),
    ],
)
def test_no_step_comes_from_a_prompt_that_the_server_cut(read, window):
    def model(request):
        tokens = read(request["messages"], window)
        return said(WHOLE if tokens == count(request["messages"]) else CUT, tokens=(tokens, 130))

    trace, requests = play(model)
    assert [step.action for step in trace.steps] == ["look"] * 40
    assert trace.steps[-1].notes["left_out"] and len(requests) <= 46


def test_a_window_that_holds_no_prompt_stops_the_run():
    with pytest.raises(Outage, match="larger context"):
        play((400, {}, "the request exceeds the available context size"))


@pytest.mark.parametrize("leaves_out_cached", [False, True])
def test_a_server_that_reads_everything_loses_no_history(leaves_out_cached):
    last = []

    def model(request):
        messages = request["messages"]
        cached = last[:-1] if messages[: len(last) - 1] == last[:-1] else messages[:1]
        last[:] = messages
        in_blocks = count(cached) // 1500 * 1500 if leaves_out_cached else 0
        return said(WHOLE, tokens=(count(messages) - in_blocks, 130))

    trace, requests = play(model, steps=25)
    assert not any("left_out" in step.notes for step in trace.steps)
    assert len(trace.steps) == 25 and len(requests) <= (35 if leaves_out_cached else 27)


def test_a_history_that_leaves_no_room_for_the_reply_is_shortened():
    def model(request):
        tokens = count(request["messages"])
        if tokens + 600 > 3000:
            return said(None, "length", tokens=(tokens, 3000 - tokens))
        return said(WHOLE, tokens=(tokens, 600))

    trace, requests = play(model, steps=25)
    assert [step.action for step in trace.steps] == ["look"] * 25 and len(requests) <= 27
