import json

import pytest
from PIL import Image

import afield
from afield.scenarios.pddl import save_pddl
from support import flat, refused


def episode(steps):
    return afield.run("random", [flat()], max_steps=steps).traces[0]


def save_curriculum(count, path):
    curriculum = afield.curriculum("household", "accel")
    curriculum.sample(count)
    curriculum.save(path)


WRITERS = {
    "scenarios.jsonl": lambda n, path: afield.save_scenarios(afield.generate("household", count=n), path),
    "state.jsonl": save_curriculum,
    "sheet.png": lambda n, path: afield.render([flat()] * n, path),
    "episode.gif": lambda n, path: afield.render(episode(n), path),
    "page.html": lambda n, path: afield.render(episode(n), path, detail=0),
}


@pytest.mark.parametrize("name", WRITERS)
def test_earlier_output_is_replaced_and_a_link_to_it_is_kept(tmp_path, name):
    path, link = tmp_path / name, tmp_path / f"latest-{name}"
    path.touch()
    link.symlink_to(path)
    WRITERS[name](1, path)
    first = path.read_bytes()
    WRITERS[name](3, link)
    assert path.read_bytes() != first and link.is_symlink()
    assert set(tmp_path.iterdir()) == {path, link}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("content", [b"my notes\n", b"\xff\xfe\x00", b'{"version": 1}\n', b"[1]\n"])
def test_a_users_file_is_kept(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with refused(f"{name}: it exists, and is not .* that afield wrote"):
        WRITERS[name](1, tmp_path / name)
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("name", ["sheet.png", "episode.gif"])
def test_a_users_picture_is_kept(tmp_path, name):
    Image.new("RGB", (3, 2)).save(tmp_path / name)
    with refused("is not a picture that afield wrote"):
        WRITERS[name](1, tmp_path / name)
    with Image.open(tmp_path / name) as picture:
        assert picture.size == (3, 2)


def test_a_typed_scenario_added_to_saved_ones_is_kept(tmp_path):
    path = tmp_path / "mine.jsonl"
    afield.save_scenarios([flat()], path)
    typed = {key: value for key, value in flat().to_dict().items() if key != "version"}
    path.write_text(path.read_text() + json.dumps(typed) + "\n")
    with refused("is not a file of scenarios that afield wrote"):
        afield.save_scenarios([flat()], path)
    assert len(afield.load_scenarios(path)) == 2


def test_one_kind_of_output_does_not_replace_another(tmp_path):
    save_curriculum(1, tmp_path / "state.jsonl")
    with refused("is not a file of scenarios"):
        afield.save_scenarios([flat()], tmp_path / "state.jsonl")


def test_pddl_is_saved_again_but_not_over_an_edited_problem_or_a_users_domain(tmp_path):
    (tmp_path / "domain.pddl").write_text("; mine")
    save_pddl([flat()], tmp_path)
    save_pddl([flat()], tmp_path)
    problem = tmp_path / f"{flat().id}.pddl"
    problem.write_text("; edited\n" + problem.read_text())
    with refused("is not the PDDL that afield wrote"):
        save_pddl([flat()], tmp_path)
    assert problem.read_text().startswith("; edited") and (tmp_path / "domain.pddl").read_text() == "; mine"
