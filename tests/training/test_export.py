import json
import shutil

import pytest
from typer.testing import CliRunner

import afield
from afield.cli.main import app
from support import FLAT_PLAN, data, flat, refused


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
