import json

import pytest

import afield
from afield.envs.pddl.scenario import from_files
from afield.envs.scenario import as_scenario
from support import LAMPS, flat, lamps, refused, site

SCENARIOS = [
    flat(instruction="chauffe la pomme, s'il te plaît\u2028"),
    *afield.generate("household", count=2),
]
LINES = [json.dumps(scenario.to_dict(), ensure_ascii=False) for scenario in SCENARIOS]


def test_saved_scenarios_load_as_they_were(tmp_path):
    afield.save_scenarios(SCENARIOS, tmp_path / "new folder" / "homes.jsonl")
    assert afield.load_scenarios(tmp_path) == SCENARIOS
    assert json.loads(LINES[0])["version"] == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("windows.JSONL", "\ufeff" + "\r\n".join(LINES)),
        ("spaced.jsonl", "\n \n" + "\n\n".join(LINES) + "\n\n"),
        ("list.json", "\ufeff" + json.dumps([json.loads(line) for line in LINES], indent=2)),
    ],
)
def test_files_as_people_save_them_load_the_same(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert afield.load_scenarios(tmp_path / name) == SCENARIOS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{LINES[0]}\n\n{LINES[1][:50]}".encode(), r"a\.jsonl:3:\d+: not JSON"),
        ("a.jsonl", f"{LINES[0]}\n[1]".encode(), r"a\.jsonl:2: expected a scenario"),
        ("a.jsonl", LINES[0].encode("utf-16"), "save it as UTF-8"),
        ("a.jsonl", b"\n", "found no scenarios"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        (
            "a.json",
            LINES[0].replace('"lid"', '"door"').encode(),
            r"a\.json: receptacles\.1\.door: there is no such",
        ),
        ("a.csv", b"", "a file that ends in"),
        ("a.tw-pddl", b"{}", "not an ALFWorld game"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with refused(message):
        afield.load_scenarios(tmp_path / name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(1 << 30)
    with refused("larger than the limit of 64 MB"):
        afield.load_scenarios(tmp_path / "huge.json")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    def interrupted():
        yield SCENARIOS[0]
        raise KeyboardInterrupt

    afield.save_scenarios(SCENARIOS, path := tmp_path / "homes.jsonl")
    with pytest.raises(KeyboardInterrupt):
        afield.save_scenarios(interrupted(), path)
    assert afield.load_scenarios(path) == SCENARIOS and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("world", ["household", "navigation", "web", "office"])
def test_the_order_of_keys_does_not_change_an_id(world):
    scenario = afield.generate(world, surprises="decoy")[0]
    backwards = json.loads(json.dumps(scenario.to_dict()), object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    assert as_scenario(backwards).id == scenario.id


def test_blanks_at_the_ends_of_lines_and_files_do_not_change_an_id():
    assert site('text "Hi"  ', " ").id == site('text "Hi"').id != site('text "Ho"').id
    assert from_files(LAMPS, lamps(2).replace("\n", "\r\n") + "\r\n").id == from_files(LAMPS, lamps(2)).id


@pytest.mark.parametrize("change", [{"witness": ["\ud800"]}, {"tags": {"task": "\ud800"}}])
def test_text_that_no_file_can_hold_is_refused(change):
    with refused("unicode"):
        flat().model_copy(update=change)
