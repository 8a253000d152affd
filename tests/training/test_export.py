import json
import shutil

import pytest
from typer.testing import CliRunner

import afield
from afield.cli.main import app
from afield.evaluation.running.replay import first_difference
from afield.training.pruning import without_wasted_steps
from support import FLAT_PLAN, data, flat, refused, site


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def scripted(plan):
    def make():
        steps = iter(plan)
        return type("Scripted", (), {"reset": lambda *_: None, "act": lambda *_: next(steps, "look")})()

    return make


def test_only_won_episodes_are_exported_and_each_action_follows_what_was_seen(tmp_path):
    home = flat(max_steps=12)
    won = afield.run(scripted(FLAT_PLAN), [home], out=tmp_path / "won").traces[0]
    afield.run(scripted([]), [home], out=tmp_path / "lost")
    out = tmp_path / "chats.jsonl"
    command("export", tmp_path / "lost", tmp_path / "won", "--out", out, "--system", "Act.", "--commands")
    ((system, *turns),) = [json.loads(line)["messages"] for line in out.read_text().splitlines()]
    assert system == {"role": "system", "content": "Act."}
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * len(FLAT_PLAN)
    assert [turn["content"] for turn in turns[1::2]] == FLAT_PLAN
    assert home.instruction in turns[0]["content"] and turns[2]["content"].startswith(
        won.steps[0].observation
    )
    assert all(step in turn["content"].splitlines() for step, turn in zip(FLAT_PLAN, turns[::2], strict=True))

    before = out.read_text()
    with refused("none of the 1 episodes was won"):
        command("export", tmp_path / "lost", "--out", out)
    with refused("a run's own"):
        command("export", tmp_path / "won", "--out", tmp_path / "won" / "episodes.jsonl")
    assert out.read_text() == before


def homes_in(*splits):
    return [flat(tags={"split": split}, instruction=f"a hot apple for {split}.") for split in splits]


def test_test_episodes_are_counted_and_left_out_unless_their_split_is_named(tmp_path):
    afield.run(scripted(FLAT_PLAN), homes_in("train", "validation", "custom", "test"), out=tmp_path / "run")
    out = tmp_path / "chats.jsonl"

    said = command("export", tmp_path / "run", "--out", out).stderr
    assert "Left out 3 won test episodes (1 of custom, 1 of test, 1 of validation)" in " ".join(said.split())
    (line,) = out.read_text().splitlines()
    assert "for train." in line

    command("export", tmp_path / "run", "--out", out, "--include", "Custom")
    first, second = out.read_text().splitlines()
    assert "for train." in first and "for custom." in second

    with refused("did you mean 'validation'"):
        command("export", tmp_path / "run", "--out", out, "--include", "valdation")


def test_a_privileged_teacher_is_warned_of(tmp_path):
    afield.run("oracle", [flat()], out=tmp_path)
    assert "privileged" in command("export", tmp_path, "--out", tmp_path / "chats.jsonl").stderr


@pytest.mark.parametrize(
    ("folder", "tagged", "left_out"),
    [
        ("valid_train", True, None),
        ("valid_seen", True, "valid_seen"),
        ("valid_unseen", True, "valid_unseen"),
        ("valid_unseen", False, "valid_unseen"),
        ("valid_seen", False, "unknown"),
    ],
)
def test_alfworlds_test_games_are_left_out_even_if_stored_without_a_split(tmp_path, folder, tagged, left_out):
    (game,) = afield.load_scenarios(min(data(f"alfworld/{folder}").rglob("game.tw-pddl")))
    if not tagged:
        game = game.model_copy(update={"tags": {k: v for k, v in game.tags.items() if k != "split"}})
    afield.run("oracle", [game], out=tmp_path)
    export = ["export", tmp_path, "--out", tmp_path / "chats.jsonl"]
    if left_out:
        with refused(f"1 of {left_out}"):
            command(*export)
        assert not (tmp_path / "chats.jsonl").exists()
        export += ["--include", left_out]
    command(*export)
    assert game.instruction in (tmp_path / "chats.jsonl").read_text()


def test_an_export_never_replaces_its_input_however_that_is_named(tmp_path):
    afield.run(scripted(FLAT_PLAN), [flat()], out=tmp_path / "run")
    kept = shutil.copy(tmp_path / "run" / "episodes.jsonl", tmp_path / "kept.jsonl")
    before = kept.read_bytes()
    (tmp_path / "soft.jsonl").symlink_to(kept)
    (tmp_path / "hard.jsonl").hardlink_to(kept)
    for name in ("kept.jsonl", "run/../kept.jsonl", "soft.jsonl", "hard.jsonl"):
        with refused("is not a file of chats that afield wrote"):
            command("export", kept, "--out", tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_chats_are_replaced_only_if_they_were_exported_or_are_written_again(tmp_path):
    afield.run(scripted(FLAT_PLAN), [flat()], out=tmp_path / "run")
    out = tmp_path / "chats.jsonl"
    export = ["export", tmp_path / "run", "--out", out]
    command(*export)
    exported = out.read_text()

    out.write_text(json.dumps(json.loads(exported)) + "\n")
    command(*export)
    assert out.read_text() == exported

    mixed = exported + json.dumps({"messages": [{"role": "user", "content": "mine"}]}) + "\n"
    out.write_text(mixed)
    with refused("is not a file of chats that afield wrote"):
        command(*export)
    assert out.read_text() == mixed


def test_a_test_scenario_stays_one_when_it_is_saved_as_pddl(cli):
    cli("generate household --split environment --count 1 --set rooms=1 --pddl tasks")
    cli("run --scenarios tasks --agent oracle --out run")
    code, _, said = cli("export run --out chats.jsonl")
    assert code == 2 and "environment" in said
    assert cli("export run --out chats.jsonl --include environment")[0] == 0


def exported(folder, agent, scenario, *options):
    """The rows that come of one episode."""
    shutil.rmtree(folder / "run", ignore_errors=True)
    afield.run(scripted(agent) if isinstance(agent, list) else agent, [scenario], out=folder / "run")
    command("export", folder / "run", "--out", folder / "rows.jsonl", *options)
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def actions_of(messages):
    return [message["content"] for message in messages if message["role"] == "assistant"]


THOUGHTFUL = [afield.Step(FLAT_PLAN[0], thought="Apples are kept cold."), *FLAT_PLAN[1:]]


def test_a_chat_keeps_its_thoughts_scenario_and_rewards_unless_told_not_to(tmp_path):
    home = flat(tags={"split": "train"})
    (row,) = exported(tmp_path, THOUGHTFUL, home)
    first, second, *_ = actions_of(row.pop("messages"))
    assert (first, second) == (
        "Thought: Apples are kept cold.\nAction: go to fridge 1",
        "Action: open fridge 1",
    )
    origin = {"scenario_id": home.id, "world": "household", "split": "train"}
    assert row == origin | {"reward": 1, "step_rewards": [0] * 9 + [1]}

    (row,) = exported(tmp_path, THOUGHTFUL, home, "--no-thoughts", "--no-metadata")
    assert row.keys() == {"messages"} and actions_of(row["messages"]) == FLAT_PLAN


def test_a_models_chat_is_exported_as_it_was_written(tmp_path):
    replies = [f"Thought: Step {step}.\nAction: {action}" for step, action in enumerate(FLAT_PLAN)]
    (row,) = exported(tmp_path, lambda messages: replies[len(messages) // 2 - 1], flat())
    assert actions_of(row["messages"]) == replies


def test_openais_format_gives_each_call_an_id_and_its_arguments_as_text(tmp_path):
    (row,) = exported(tmp_path, THOUGHTFUL, flat(), "--tools", "OpenAI", "--no-metadata")
    calls = [message["tool_calls"][0] for message in row["messages"][1::2]]
    assert row.keys() == {"messages", "tools"} and row["messages"][1]["content"] == "Apples are kept cold."
    assert [json.loads(call["function"]["arguments"])["command"] for call in calls] == FLAT_PLAN
    assert [message["tool_call_id"] for message in row["messages"][2::2]] == [
        call["id"] for call in calls[:-1]
    ]


def test_pruning_drops_refusals_and_loops_but_keeps_exploration(tmp_path):
    explores = ["go to cabinet 1", "open cabinet 1"]
    loop = ["go to cabinet 1", "go to fridge 1"]
    plan = [*explores, "fly", *FLAT_PLAN[:3], *loop, *FLAT_PLAN[3:]]
    (pruned,) = exported(tmp_path, plan, flat(), "--prune", "--commands")
    assert [pruned] == exported(tmp_path, explores + FLAT_PLAN, flat(), "--commands")


@pytest.mark.parametrize("world", ["household", "navigation", "web", "office"])
def test_a_pruned_episode_still_wins_and_replays(world):
    scenario = min(afield.generate(world, count=3), key=lambda one: len(one.witness))
    padded = [action for step in scenario.witness for action in ("fly", step)]
    (trace,) = afield.run(scripted(padded), [scenario], max_steps=1000).traces
    pruned = without_wasted_steps(trace)
    assert pruned.success and first_difference(pruned) is None
    assert len(pruned.steps) <= len(scenario.witness)


def test_distance_rewards_are_added_to_each_step(tmp_path):
    (row,) = exported(tmp_path, ["look", *FLAT_PLAN], flat(), "--distance-reward", 2)
    idle, *nearer = row["step_rewards"]
    assert idle == 0 and min(nearer) > 0 and row["reward"] == pytest.approx(1 + 2 * 0.5)


def test_a_pair_parts_at_the_fatal_step_and_not_at_an_earlier_refusal(tmp_path):
    plan = ["fly", afield.Step("send_msg_to_user('done')", thought="Surely.")]
    (row,) = exported(tmp_path, plan, site(), "--pairs")
    assert row["step"] == 1 and [message["role"] for message in row["prompt"]] == [
        "user",
        "assistant",
        "user",
    ]
    assert actions_of(row["rejected"]) == ["send_msg_to_user('done')"]
    (better,) = actions_of(row["chosen"])
    (taken_over,) = afield.run(scripted(["fly", better]), [site()], max_steps=2).traces
    assert afield.blame(taken_over).steps[1].verdict == "nearer"


def test_without_a_fatal_step_a_pair_parts_at_the_first_that_served_nothing(tmp_path):
    (row,) = exported(tmp_path, [*FLAT_PLAN[:2], "fly"], flat(max_steps=5), "--pairs")
    assert actions_of(row["prompt"]) == FLAT_PLAN[:2]
    assert actions_of(row["chosen"] + row["rejected"]) == [FLAT_PLAN[2], "fly"]


def test_no_pair_comes_of_a_win_a_blameless_loss_or_a_test_episode(tmp_path):
    for plan, home in [(["fly", *FLAT_PLAN], flat()), (FLAT_PLAN, flat(max_steps=3))]:
        with refused("a step that can be blamed"):
            exported(tmp_path, plan, home, "--pairs")
    with refused("1 lost test episodes"):
        exported(tmp_path, ["fly"], flat(max_steps=2, tags={"split": "task"}), "--pairs")


@pytest.mark.parametrize(
    "options",
    [
        "--pairs --prune",
        "--pairs --tools openai",
        "--tools x",
        "--distance-reward 1 --no-metadata",
        "--distance-reward nan",
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, options):
    with refused("--"):
        exported(tmp_path, FLAT_PLAN, flat(), *options.split())
