import json

import pytest

import afield
from support import FLAT_PLAN, flat


@pytest.fixture
def command(cli):
    """With a run of two episodes, in `run`."""

    def call(line, *typed):
        code, out, err = cli(line, *typed)
        return code, out + err

    afield.run("oracle", [flat(), flat(max_steps=9)], out="run")
    afield.save_scenarios([flat()], "flat.jsonl")
    return call


def test_replay_names_the_step_that_differs(command, tmp_path):
    assert command("replay run") == (0, "2 of 2 episodes replay exactly.\n")
    file = tmp_path / "run" / "episodes.jsonl"
    file.write_text(file.read_text().replace("You open fridge 1", "You kick fridge 1", 1))
    code, said = command("replay run")
    assert code == 1 and "Episode 0, step 1: the observation was 'You kick" in said
    assert json.loads(command("replay run --json")[1])["differences"][0]["step"] == 1


def test_play_falls_back_on_the_terminal_and_records_what_was_kept(command):
    code, said = command(
        "play --from run --step 9 --out mine", "dance", "undo", "hint", "commands", FLAT_PLAN[9]
    )
    assert code == 0 and f"Hint: {FLAT_PLAN[9]}" in said and "Won after 10 steps" in said
    assert afield.load_run("mine").mean_steps == 10
    assert command("play navigation", "next", "quit")[1].count("Your task is to") == 2


def test_play_counts_each_scenario_that_was_opened_by_its_first_try(command):
    afield.save_scenarios([flat(), flat(max_steps=20)], "two.jsonl")
    command("play --scenarios two.jsonl --out mine", *FLAT_PLAN, "next", "quit")
    command("play --scenarios two.jsonl --episode 1 --out mine", *FLAT_PLAN, "quit")
    played = afield.load_run("mine")
    assert played.success_rate == 1 / 2 and [trace.trial for trace in played.traces] == [1, 1, 2]
    assert command("play --scenarios two.jsonl --out run", "quit")[0] == 2


def test_render_counts_the_causes_and_draws_scenarios(command, tmp_path):
    code, said = command("render run run --out two.html")
    assert code == 0 and ["won", "1", "1"] in map(str.split, said.splitlines())
    assert command("render --scenarios flat.jsonl --out a.png")[0] == 0 and (tmp_path / "a.png").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("play --from run --step 11", "step must be a whole number from 0 to 10"),
        ("play --from run --episode 2", "there is no episode 2"),
        ("play web --from run", "leave out the rest"),
        ("play --step 3", "--step goes with --from"),
        ("play --scenarios flat.jsonl --episode 1", "there is no scenario 1"),
        ("render --out a.html", "either a run's folder or --scenarios"),
        ("render run run --out a.gif", "of one episode"),
        ("render --scenarios flat.jsonl --out a.html", "must end in .png"),
        ("replay nowhere", "No such file"),
    ],
)
def test_bad_arguments_are_named(command, line, cause):
    code, said = command(line)
    assert code == 2 and cause in said
