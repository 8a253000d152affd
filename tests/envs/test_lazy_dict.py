"""The dict that holds a vector environment's infos."""

import copy
import json
import pickle

import pytest

from afield.envs.lazy_dict import Later, LazyDict

PLAIN = {"cheap": 1, "costly": "abc"}


def updated(lazy):
    other = {}
    other.update(lazy)
    return other


def emptied(lazy):
    return dict([lazy.popitem(), lazy.popitem()])


@pytest.mark.parametrize(
    "read",
    [
        dict,
        updated,
        emptied,
        lambda lazy: {**lazy},
        lambda lazy: (lambda **keywords: keywords)(**lazy),
        lambda lazy: {} | lazy,
        lambda lazy: dict(lazy.items()),
        lambda lazy: dict(zip(lazy, lazy.values(), strict=True)),
        lambda lazy: {key: lazy.get(key) for key in lazy},
        lambda lazy: {key: lazy.setdefault(key) for key in lazy},
        lambda lazy: {key: lazy.pop(key) for key in list(lazy)},
        lambda lazy: json.loads(json.dumps(lazy)),
        lambda lazy: dict(dict.items(copy.deepcopy(lazy))),
        lambda lazy: dict(dict.items(pickle.loads(pickle.dumps(lazy)))),
        lambda lazy: dict(dict.items(pickle.loads(pickle.dumps(lazy, protocol=0)))),
    ],
)
def test_every_way_of_reading_gives_the_value(read):
    assert read(LazyDict(cheap=1, costly=Later(str.lower, "ABC"))) == PLAIN


def test_it_compares_and_prints_as_a_plain_dict():
    def lazy():
        return LazyDict(cheap=1, costly=Later(str.lower, "ABC"))

    assert lazy() == PLAIN == lazy() == lazy()
    assert [lazy() != PLAIN, lazy() != {}] == [False, True]
    assert repr(lazy()) == str(lazy()) == repr(PLAIN)


def test_a_value_is_worked_out_once_and_only_when_it_is_read():
    calls = []
    lazy = LazyDict(cheap=1, costly=Later(calls.append, "called"))
    copies = [lazy, lazy.copy(), copy.copy(lazy), lazy | {"more": 2}]
    assert all("costly" in one and one["cheap"] == 1 for one in copies) and not calls
    assert [one["costly"] for one in copies] == [None] * 4 and calls == ["called"]
