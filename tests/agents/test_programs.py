"""Code as action, against the real sandbox."""

import pytest

import afield
from afield.agents.language.code_agent import program_in
from afield.agents.programs import sandbox
from servers import needs
from support import FLAT_PLAN, flat, refused


@pytest.fixture(autouse=True)
def _has_the_sandbox():
    needs("code", "pydantic_monty")


def play(scenario, *programs, **options):
    """The trace of an agent that gives these programs, and the output that it was shown after each."""
    outputs = []

    class Programmer:
        acts_by_programs = True

        def reset(self, observation, info, seed):
            self.programs = iter(programs)

        def act(self, observation, info):
            outputs.append(info["output"])
            return next(self.programs, "while True: do('look')")

    [trace] = afield.run(Programmer, [scenario], **options).traces
    assert not trace.error
    return trace, outputs[1:]


def test_a_sandbox_that_cannot_start_is_an_outage_and_no_loss(monkeypatch, tmp_path):
    monkeypatch.setenv("MONTY_BIN", str(tmp_path / "absent"))
    monkeypatch.setattr(sandbox, "_pool", sandbox._pool.__wrapped__)  # A new pool, which is not kept.
    with pytest.raises(afield.Outage, match="cannot start"):
        play(flat(), "do('look')")


def witness_program(scenario):
    return f"for command in {list(scenario.witness)!r}:\n    do(command)"


@pytest.fixture(scope="module")
def home():
    return flat(witness=FLAT_PLAN)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("while True: pass", "more than 200000 turns"),
        ("while True:\n try:\n  while True: pass\n except BaseException: pass", "more than 200000 turns"),
        ("[0 for a in range(10**6) for b in range(10**6) if False]", "more than 200000 turns"),
        ("f = lambda n: n and f(n - 1) + f(n - 1)\nf(100)", "more than 200000 turns"),
        ("def f(): f()\nf()", "RecursionError"),
        ("x = []\nwhile True: x.append('a' * 10**5)", "more than 32 MB"),
        ("kept = 'a' * 5_000_000", "left more than 4 MB of variables"),
        ("kept = 'a' * 30_000_000", "The program was stopped"),
        ("x = 'a' * 10**12", "more than 32 MB"),
        ("while True: print('a' * 10**5)", "printed too much"),
        ("x = ['a']\nfor _ in range(60): x = [x, x]\ndo(x)", "at most 20000 characters"),
        ("x = []\nx.append(x)\ndo(x)", "Error"),
        ("do('a' * 10**6)", "at most 20000 characters"),
        ("open('/etc/passwd').read()", "there are no files"),
        ("from pathlib import Path\nPath('mine.txt').write_text('x')", "cannot reach files"),
        ("import os\nprint(os.environ)", "cannot reach files or the system"),
        ("__import__('os')", "NameError: __import__('os') is neither"),
        ("import afield", "cannot import afield"),
        ("import socket", "cannot import socket"),
        ("print(env.unwrapped.scenario.witness)", "NameError: name 'env' is not defined"),
        ("print(observation().__class__.__mro__)", "AttributeError"),
        ("print(globals())", "NameError"),
        ("do('look'", "SyntaxError"),
        ("(" * 5000, "SyntaxError"),
        ("x = " + "-" * 15000 + "1", "SyntaxError"),
        ("x = '\ud800'", "SyntaxError"),
        ("x = 1\n" * 5000, "longer than 20000"),
        ("def f():\n yield 1", "yield"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_runaway_or_prying_program_is_stopped_with_a_message_and_the_episode_goes_on(
    home, program, message
):
    trace, outputs = play(home, "kept = 7", program, "print(kept)", witness_program(home))
    assert message in outputs[1]
    assert message in trace.steps[1].notes["output"]
    assert outputs[2] == "7"
    assert trace.success
    assert [turn.action for turn in trace.steps] == ["", "", "", *home.witness]


def test_work_that_cannot_be_counted_is_stopped_by_the_clock(home, monkeypatch):
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 0.1)
    trace, outputs = play(home, "sum(range(10**15))", witness_program(home))
    assert "computed for more than" in outputs[0]
    assert trace.success


@pytest.mark.slow
def test_calls_that_cost_no_step_are_bounded_too(home):
    _trace, outputs = play(home, "while True: refusal()", witness_program(home))
    assert "more than 2000 calls" in outputs[0]


def test_the_bound_on_work_is_a_count_that_starts_again_with_each_program(home):
    at_the_bound = "for _ in range(200_000): pass\nprint('done')"
    past_it = "for _ in range(200_001): pass\nprint('done')"
    _trace, outputs = play(home, at_the_bound, at_the_bound, past_it, witness_program(home))
    assert outputs[:2] == ["done", "done"]
    assert "was stopped" in outputs[2]


def test_each_call_is_a_step_and_the_step_limit_ends_a_program(home):
    trace, _outputs = play(home, "while True: look()", max_steps=5)
    assert [turn.action for turn in trace.steps] == ["look"] * 5
    assert (trace.outcome, trace.decisions) == ("truncated", 1)
    assert trace.steps[0].notes["program"] == "while True: look()"
    assert [turn.notes["parts"] for turn in trace.steps[:2]] == [
        ["program", "program/step"],
        ["program/step"],
    ]


def test_a_program_reads_replies_and_its_variables_and_functions_last(home):
    first = "def visit(c):\n    return do(c)\nseen = [visit(c) for c in commands() if c[:2] == 'go'][0]"
    trace, outputs = play(home, first, "print(seen)\nvisit('dance')\nprint(bool(refusal()))", max_steps=60)
    assert outputs[1] == f"{trace.steps[0].observation}\nTrue"


def test_an_error_names_its_line_and_keeps_what_was_done_before_it(home):
    _trace, outputs = play(
        home, "x = 1\nprint('so far')\ny = [1 / n for n in (1, 0)]", "print(x)", max_steps=3
    )
    assert (
        outputs[0] == "so far\nZeroDivisionError: division by zero\nIn the line: y = [1 / n for n in (1, 0)]"
    )
    assert outputs[1] == "1"


def test_time_and_randomness_come_from_the_seed_alone(home):
    program = "import random, time\ntime.sleep(1000)\nprint(random.random(), time.time())"
    first, again, other = (play(home, program, max_steps=2, seed=seed)[1] for seed in (0, 0, 1))
    assert first == again != other


def test_commands_in_words_are_functions(home):
    calls = []
    for command in home.witness:
        verb, rest = command.replace("go to", "go_to").split(" ", 1)
        things = rest.replace(" from ", "|").replace(" to ", "|").replace(" with ", "|").split("|")
        calls.append(f"{verb}({', '.join(map(repr, things))})")
    trace, _outputs = play(home, "\n".join(calls))
    assert trace.success
    assert trace.decisions == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "settings"), [("web", {}), ("office", {}), ("office", {"interface": "tools"})]
)
def test_commands_that_are_calls_are_functions(world, settings):
    [scenario] = afield.generate(world, count=1, **settings)
    calls = [
        name.replace(".", "_") + "(" + rest for name, rest in (c.split("(", 1) for c in scenario.witness)
    ]
    trace, _outputs = play(scenario, "\n".join(calls))
    assert trace.success
    assert trace.decisions == 1


def test_a_function_that_is_no_admissible_command_is_an_error_and_no_step(home):
    trace, outputs = play(home, "look()\ngo_to('the moon')\nlook()", max_steps=2)
    assert "go_to('the moon') is neither a function, nor a command" in outputs[0]
    assert trace.steps[1].notes["previous_output"] == outputs[0]


def test_a_view_without_words_takes_no_programs(home):
    def numbered(observation): ...

    numbered.view, numbered.acts_by_programs = "tensor", True
    with refused("which the tensor view does not take"):
        afield.run(numbered, [home])


def test_the_code_agent_shows_its_model_the_output_and_runs_what_it_writes(home):
    asked = []

    def model(messages):
        asked.append(messages)
        program = "print(6 * 7)" if len(asked) == 1 else witness_program(home)
        return f"Let me see.\n```python\n{program}\n```"

    [trace] = afield.run("code", [home], model=model).traces
    assert trace.success
    assert (trace.decisions, len(asked)) == (2, 2)
    assert "```python\ndo('go to cloakroom 1')\n```" in asked[0][0]["content"]
    assert asked[1][-1]["content"].startswith(f"The program's output:\n42\n\n{trace.observation}")
    assert trace.steps[0].notes["thought"] == "Let me see."


@pytest.mark.parametrize(
    "answer",
    [
        "look()",
        "```look()```",
        "```\r\nlook()\r\n```",
        "Well.\n```py\n  look()\n```\nIt says: a mug.\n```py\ntake('mug')\n```",
        "```Python \nlook()",
        "<execute>look()</execute>",
    ],
)
def test_a_program_is_found_however_a_model_marks_it(answer):
    assert program_in(answer)[0] == "look()"


def test_a_regular_expression_may_be_written_without_an_r(home):
    _trace, outputs = play(home, "import re\nprint(re.findall('\\d', look())[:1])", max_steps=2)
    assert outputs == ["['1']"]


@pytest.mark.slow
def test_threads_and_workers_play_the_same_programs_alike():
    def wander(observation):
        return "import random\nfor _ in range(3): do(random.choice(commands()))"

    wander.acts_by_programs = True
    homes = [flat(instruction=f"task {number}.") for number in range(6)]
    alone, together = (
        {trace.scenario.id: trace for trace in afield.run(wander, homes, max_steps=9, **options).traces}
        for options in ({}, {"workers": 2, "threads": 3})
    )
    assert alone == together
    assert {(trace.decisions, trace.error) for trace in alone.values()} == {(3, "")}


def test_a_model_that_takes_over_is_told_the_earlier_commands(home):
    asked = []
    trace, _outputs = play(home, witness_program(home))
    trace.hand_over(lambda messages: asked.append(messages) or f"Action: {FLAT_PLAN[-1]}", 9)
    assert f"The latest commands were: {'; '.join(FLAT_PLAN[:9])}" in asked[0][0]["content"]
