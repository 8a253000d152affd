import gzip
import json
import re
import shutil
from textwrap import indent

import gymnasium as gym
import pytest

import afield
from support import HOUSEHOLD, data, refused, started

TASK = "alfworld/valid_train/look_at_obj_in_light-Book-None-DeskLamp-302"
GAME = f"{TASK}/trial_T20190909_085137_911990/game.tw-pddl"


def test_every_recorded_game_replays_exactly():
    env, steps = gym.make(HOUSEHOLD), 0
    with gzip.open(data("alfworld/transcripts.jsonl.gz")) as file:
        transcripts = [json.loads(line) for line in file]
    for transcript in transcripts:
        (scenario,) = afield.load_scenarios(data("alfworld") / transcript["game"])
        observation, info = env.reset(options={"scenario": scenario})
        assert (observation, info["admissible_commands"]) == (
            transcript["intro"],
            transcript["admissible_commands"],
        )
        for step in transcript["steps"]:
            observation, reward, won, _, info = env.step(step["command"])
            assert observation == step["observation"]
            assert info["admissible_commands"] == step["admissible_commands"]
            assert won == info["success"] == reward == step["won"]
            steps += 1
    assert (len(transcripts), steps) == (174, 7014)


def test_the_games_own_walkthroughs_win_and_their_folders_name_their_tasks():
    games = afield.load_scenarios(data("alfworld/valid_unseen"))
    for game in games:
        assert started(game, *game.witness[:-1]).step(game.witness[-1])[2]
        assert game.tags["game"].startswith(game.tags["task"] + "-")
    assert (len(games), len({game.layout_id for game in games})) == (134, 4)


@pytest.fixture
def edited(tmp_path):
    def load(field=None, old="", new="", **fields):
        game = json.loads(data(GAME).read_text()) | fields
        if field:
            game[field], count = re.subn(old, new, game[field])
            assert count
        (tmp_path / "game.tw-pddl").write_text(json.dumps(game))
        return afield.load_scenarios(tmp_path)[0]

    return load


@pytest.mark.parametrize(
    ("field", "old", "new", "message"),
    [
        ("pddl_domain", r"\(not \(holdsAny \?a\)\)  ;", ";", "its rules"),
        ("pddl_domain", "FridgeType", "SafeType", "its rules"),
        ("grammar", "You pick up the", "You grab the", "its wording"),
        ("grammar", "use {o}", "toggle {o}", "its wording"),
        ("grammar", "look at book", "look at #task#", "read as grammar"),
        ("pddl_problem", r"\(isToggled \?ot\)", "(isOn ?ot)", "six task types"),
        ("pddl_problem", r"\(:init", "(:init (holdsAny agent1)", r"start with \(holdsany agent1\)"),
        ("pddl_problem", r"\(atLocation agent1 \w+\)", "", "0 agents"),
        ("pddl_problem", r"\(receptacleAtLocation Bed\w+ \w+\)", "", "0 facts of receptacleatlocation"),
        ("pddl_problem", r"\)\s*$", "", "never closed"),
    ],
)
def test_a_game_with_other_rules_or_wording_is_refused(edited, field, old, new, message):
    with refused(f"game.tw-pddl: .*{message}"):
        edited(field, old, new)


@pytest.mark.parametrize("field", ["pddl_domain", "grammar", "pddl_problem"])
def test_line_endings_make_no_difference(edited, field):
    assert edited(field, "\n", "\r\n") == edited()


def as_alfworld_generate_writes(game):
    """With the domain and grammar of ALFWorld's package, in place of those of its download."""
    before, text = re.fullmatch(
        r'(.*template :: "help";\n)    feedback :: "(.*)";\n}\s*', game["grammar"], re.S
    ).groups()
    rules = json.dumps({"help.feedback": [{"rhs": text}]}, indent=4)
    help_action = (
        f'    feedback :: "#help.feedback#";\n\n    grammar :: """\n{indent(rules, " " * 8)}\n    """;\n}}\n'
    )
    domain = game["pddl_domain"].replace("(receptacleType ?r SinkType)", ";")
    return game | {"pddl_domain": domain, "grammar": before + help_action}


def test_a_game_from_alfworld_generate_is_the_same_scenario(edited):
    written = as_alfworld_generate_writes(json.loads(data(GAME).read_text()))
    # The script makes a game anew, or else changes only the grammar of one that is there.
    assert edited(**written) == edited(grammar=written["grammar"]) == edited()


def test_in_a_game_from_alfworld_generate_only_a_sink_s_basin_cleans(edited):
    game = json.loads(min(data("alfworld/valid_train").glob("pick_clean*/*/game.tw-pddl")).read_text())
    game["pddl_problem"] = (
        game["pddl_problem"].replace("SinkType", "TapType").replace("SinkBasinType", "SinkType")
    )
    downloaded, generated = edited(**game), edited(**as_alfworld_generate_writes(game))
    assert {place.function for place in downloaded.receptacles if place.kind == "sink"} == {"cleans"}
    assert {place.function for place in generated.receptacles if place.kind == "sink"} == {None}


def test_a_persons_own_sentence_is_the_instruction(edited):
    assert (
        edited("grammar", "look at book under the desklamp.", r'Read \\"Émile\\".').instruction
        == 'Read "Émile".'
    )


def test_unsolvable_games_are_left_out_as_alfworld_leaves_them(edited):
    with refused("found no scenarios"):
        edited(solvable=False)


def test_a_lamp_shut_in_a_drawer_can_be_used_as_in_alfworld(edited):
    problem = json.loads(data(GAME).read_text())["pddl_problem"]
    lamp, drawer = (
        re.search(r"\(toggleable (\w+)", problem)[1],
        re.search(r"\(openable (Drawer\w+)", problem)[1],
    )
    game = edited("pddl_problem", r"\(:init", f"(:init (inReceptacle {lamp} {drawer})")
    (shut,) = [p for item in game.items if item.kind == "desklamp" for p in item.places if "drawer" in p]
    assert started(game, f"go to {shut}").step("use desklamp 1")[0] == "You turn on the desklamp 1."


@pytest.mark.parametrize("split", ["valid_train", "valid_seen", "valid_unseen"])
def test_a_game_knows_its_split_from_any_depth_and_through_a_link(tmp_path, monkeypatch, split):
    game = min(data(f"alfworld/{split}").rglob("game.tw-pddl"))
    (tmp_path / "link").symlink_to(game.parent)
    monkeypatch.chdir(game.parent)
    for path in (game, game.parent, game.parent.parent, "game.tw-pddl", tmp_path / "link"):
        assert {one.tags["split"] for one in afield.load_scenarios(path)} == {split}


def test_an_unseen_game_is_known_by_its_room_even_in_a_folder_named_train(tmp_path):
    task = min(data("alfworld/valid_unseen").iterdir())
    shutil.copytree(task, tmp_path / "train" / task.name)
    assert {one.tags["split"] for one in afield.load_scenarios(tmp_path)} == {"valid_unseen"}
