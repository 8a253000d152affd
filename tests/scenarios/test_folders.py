"""What `load_scenarios` makes of a folder."""

import json
import shutil

import pytest

import afield
from afield.envs.pddl.scenario import from_files
from afield.scenarios import files
from support import LAMPS, data, flat, lamps, refused

GRID = "#####\n#>.G#\n#####\n"
HOMES = [flat(max_steps=steps) for steps in (3, 4, 5)]
OTHER_LAMPS = LAMPS.replace("(:action power", "(:action plug")


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class Looks:
    def reset(self, observation, info, seed):
        pass

    def act(self, observation, info):
        return "look"


def test_a_run_gives_each_scenario_once_however_often_it_was_played(tmp_path):
    run = afield.run(Looks, HOMES, trials=3, out=tmp_path / "run")
    assert len(run.traces) == 9
    assert afield.load_scenarios(tmp_path / "run") == HOMES
    assert afield.load_scenarios(tmp_path / "run" / "episodes.jsonl") == HOMES

    shutil.copytree(tmp_path / "run", tmp_path / "again")
    afield.save_scenarios(HOMES[1:], tmp_path / "tasks.jsonl")
    assert afield.load_scenarios(tmp_path) == HOMES

    write(tmp_path / "run", {"typed.grid": GRID})
    assert afield.load_scenarios(tmp_path / "run") == [*HOMES, afield.from_ascii(GRID)]


def test_a_line_of_a_run_may_be_longer_than_the_limit(tmp_path, monkeypatch):
    afield.run(Looks, HOMES, out=tmp_path)
    monkeypatch.setattr(files, "MAX_JSON_BYTES", 100)
    assert afield.load_scenarios(tmp_path / "episodes.jsonl") == HOMES


def test_every_format_is_read_and_other_files_are_not(tmp_path):
    afield.save_scenarios([*HOMES[:2], HOMES[0]], tmp_path / "b.jsonl")
    write(
        tmp_path,
        {
            "a.grid": GRID,
            "c/domain.pddl": LAMPS,
            "c/p.pddl": lamps(2),
            "d.txt": GRID.replace(">.", ".>"),
            "e.json": json.dumps(HOMES[2].to_dict()),
            "f.json": json.dumps(afield.from_ascii(GRID).to_dict()),
            "README.txt": "Tasks\n#####\n\nThese are mine.\n",
            "settings.json": '{"world": "household", "model": "small", "temperature": 0}',
            "chats.jsonl": '{"messages": []}\n',
            ".ipynb_checkpoints/a-checkpoint.grid": GRID,
        },
    )
    assert afield.load_scenarios(tmp_path) == [
        afield.from_ascii(GRID),
        *HOMES[:2],
        HOMES[0],
        from_files(LAMPS, lamps(2)),
        afield.from_ascii(GRID.replace(">.", ".>")),
        HOMES[2],
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.json", json.dumps(HOMES[0].to_dict()).replace('"world"', '"wrld"'), "a 'world' field"),
        ("b.json", json.dumps(HOMES[0].to_dict())[:-1], "not JSON"),
        ("b.jsonl", '{"title": "mine"}\n' + json.dumps(HOMES[0].to_dict()), "b.jsonl:1: expected a scenario"),
        ("b.txt", GRID.replace(">", "."), "expected one agent"),
        ("b.pddl", lamps(2), "no other file nearby defines its domain"),
    ],
    ids=range(5),
)
def test_a_scenario_with_a_mistake_is_not_passed_over(tmp_path, name, text, message):
    write(tmp_path, {"a.grid": GRID, name: text})
    with refused(message):
        afield.load_scenarios(tmp_path)


def test_a_linked_folder_is_read_once(tmp_path):
    write(tmp_path, {"all/a.grid": GRID, "elsewhere/b.grid": GRID.replace(">.", ".>")})
    (tmp_path / "all" / "more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "all" / "loop").symlink_to(tmp_path / "all")
    assert len(afield.load_scenarios(tmp_path / "all")) == 2


def test_alfworlds_download_gives_its_games_and_what_was_added_to_it(tmp_path):
    game = min(data("alfworld/valid_seen").rglob("game.tw-pddl"))
    parts = json.loads(game.read_text())
    texts = {"logic/alfred.pddl": parts["pddl_domain"], "z.grid": GRID}
    for trial in ("json_2.1.1/train/task/trial_1", "json_2.1.1/train/task/trial_without_a_game"):
        texts |= {f"{trial}/initial_state.pddl": parts["pddl_problem"], f"{trial}/traj_data.json": "{}"}
    write(tmp_path, texts | {"json_2.1.1/train/task/trial_1/game.tw-pddl": game.read_text()})
    expected = [afield.load_scenarios(game)[0].id, afield.from_ascii(GRID).id]
    assert [scenario.id for scenario in afield.load_scenarios(tmp_path)] == expected


@pytest.mark.parametrize(
    ("problem", "domain", "decoy"),
    [
        ("tasks/row.pddl", "tasks/lights.pddl", "domain.pddl"),
        ("tasks/row.pddl", "tasks/row-domain.pddl", "tasks/domain.pddl"),
        ("airport/p02-airport1-p1.pddl", "airport/p02-domain.pddl", "airport/p01-domain.pddl"),
        ("rovers/instances/instance-1.pddl", "rovers/domain.pddl", "domain.pddl"),
        ("psr/instances/instance-2.pddl", "psr/domains/domain-2.pddl", "psr/domains/domain-1.pddl"),
        ("mystery/generated_basic/instance-1.pddl", "mystery/generated_domain.pddl", "generated_domain.pddl"),
        ("pddl/easylamps/problem1.pddl", "pddl/easylamps.pddl", "pddl/lamps.pddl"),
        ("pddl/easylamps_test/problem1.pddl", "pddl/easylamps.pddl", "pddl/lamps.pddl"),
        ("lamps/testing/easy/p01.pddl", "lamps/domain.pddl", "domain.pddl"),
    ],
)
def test_a_problem_finds_its_own_domain(tmp_path, monkeypatch, problem, domain, decoy):
    write(tmp_path, {problem: lamps(2), domain: LAMPS, decoy: OTHER_LAMPS})
    expected = [from_files(LAMPS, lamps(2))]
    assert afield.load_scenarios(tmp_path) == afield.load_scenarios(tmp_path / problem) == expected
    monkeypatch.chdir((tmp_path / problem).parent)
    assert afield.load_scenarios(".") == expected


def test_two_domains_that_fit_a_problem_are_not_guessed_between(tmp_path):
    write(tmp_path, {"row.pddl": lamps(2), "a.pddl": LAMPS, "b.pddl": OTHER_LAMPS})
    with refused(r"its domain could be .*a\.pddl or .*b\.pddl"):
        afield.load_scenarios(tmp_path)
    write(tmp_path, {"b.pddl": OTHER_LAMPS.replace("domain lamps", "domain plugs")})
    assert afield.load_scenarios(tmp_path) == [from_files(LAMPS, lamps(2))]
