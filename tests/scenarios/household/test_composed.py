"""Tasks of difficulty 3 to 5, checked by a reader that has only the words that an agent is shown."""

import re
from collections import Counter
from functools import cache
from random import Random
from types import SimpleNamespace

import gymnasium as gym
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.scenarios.household.catalogue import built_in_catalogue
from afield.scenarios.household.generator import HomeGenerator
from afield.scenarios.splits import SPLITS
from support import HOUSEHOLD, refused, started

LABEL = r"(\w+) tag: (the \w+)'s, (\d+) g, (\d+) mm wide, \$(\d+)"
SUPERLATIVE = r"((?:second )?(?:heaviest|lightest|most expensive|cheapest|widest|narrowest))"
ORDERS = {
    "heaviest": lambda thing: -thing.weigh,
    "lightest": lambda thing: thing.weigh,
    "most expensive": lambda thing: -thing.cost,
    "cheapest": lambda thing: thing.cost,
    "widest": lambda thing: -thing.width,
    "narrowest": lambda thing: thing.width,
}
STATES = {"heat": "hot", "cool": "cold", "clean": "clean", "slice": "sliced"}


@cache
def sample(level, split="train", count=25, surprises=()):
    return afield.generate("household", split, count, seed=2, difficulty=level, surprises=surprises)


def best_of_different_owners(things, grams, width):
    by_price = {}

    def extend(load, rest, price, spare_grams, spare_width):
        by_price.setdefault(price, []).append(load)
        for position, new in enumerate(rest):
            if new.weigh <= spare_grams and new.width <= spare_width:
                others = [thing for thing in rest[position + 1 :] if thing.owner != new.owner]
                extend(
                    [*load, new], others, price + new.cost, spare_grams - new.weigh, spare_width - new.width
                )

    extend([], things, 0, grams, width)
    (best,) = by_price[max(by_price)]
    return best


def best_by_filling_both_limits(things, grams, width):
    assert all(thing.cost == thing.weigh + thing.width for thing in things)  # So no load can do better.

    def loads(half):
        found = [(0, 0, ())]
        for new in half:
            found += [(g + new.weigh, w + new.width, (*load, new)) for g, w, load in found]
        return found

    by_totals = {}
    for g, w, load in loads(things[::2]):
        by_totals.setdefault((g, w), []).append(load)
    (best,) = [
        load + rest
        for g, w, load in loads(things[1::2])
        for rest in by_totals.get((grams - g, width - w), ())
    ]
    return best


class Reader:
    """Works out what an instruction asks for, from its English, the tags and the notes."""

    def __init__(self, home):
        room_of = {receptacle.name: receptacle.room for receptacle in home.receptacles}
        self.things = []
        for item in home.items:
            if item.name in home.labels:
                colour, owner, *numbers = re.fullmatch(LABEL, home.labels[item.name]).groups()
                plural = built_in_catalogue(None).items[item.kind].plural or f"{item.kind}s"
                thing = SimpleNamespace(name=item.name, nouns=(item.kind, plural), colour=colour, owner=owner)
                thing.weigh, thing.width, thing.cost = map(int, numbers)
                thing.room = room_of[item.places[0]]
                self.things.append(thing)
        notes = list(home.notes.values())
        self.rules = next((note for note in notes if note.startswith("Sorting rules")), "")
        for day, text in sorted(
            (int(d), t) for d, t in re.findall(r"(?m)^(\d+) May: (.*)\.", "\n".join(notes))
        ):
            if not any(f"dated {day} May is wrong" in note for note in notes):
                self.change_hands(text)

    def change_hands(self, text):
        if match := re.match(r"(the \w+) gave (the \w+) every (.*) that", text):
            for thing in self.group(f"{match[3]} that belongs to {match[1]}"):
                thing.owner = match[2]
        elif match := re.match(r"whoever then owned (.*) gave it to whoever then owned (.*)", text):
            self.one(match[1]).owner = self.one(match[2]).owner
        elif "swapped" in text:
            owners = re.findall(r"(the \w+)'s", text)
            first, second = (self.one(f"the heaviest tagged thing that belongs to {o}") for o in owners)
            first.owner, second.owner = second.owner, first.owner

    def group(self, phrase):
        noun, _, clause = phrase.lower().partition(" that ")
        colour, kind = re.fullmatch(r"(?:(\w+)-)?(?:tagged )?(\w+)", noun).groups()
        things = [
            t for t in self.things if colour in (None, t.colour) and kind in ("thing", "things", *t.nouns)
        ]
        return list(filter(self.predicate(clause), things)) if clause else things

    def predicate(self, clause):
        if match := re.fullmatch(r"belongs? to (.*)", clause):
            owner = self.person(match[1])
            return lambda thing: thing.owner == owner
        if match := re.fullmatch(r"started out in (.*)", clause):
            return lambda thing: thing.room == match[1]
        verb, word, other = re.fullmatch(r"(weigh|cost)s? (more|less) than (.*)", clause).groups()
        number = re.fullmatch(r"\$?(\d+)(?: g)?", other)
        bound = int(number[1]) if number else getattr(self.one(other), verb)
        return lambda thing: getattr(thing, verb) > bound if word == "more" else getattr(thing, verb) < bound

    def person(self, phrase):
        if phrase.startswith("the owner of "):
            return self.one(phrase.removeprefix("the owner of ")).owner
        if "largest number of " in phrase:
            scores = Counter(thing.owner for thing in self.group(phrase.partition("number of ")[2]))
        elif "greatest total" in phrase:
            measure = {"price": "cost", "weight": "weigh", "width": "width"}[phrase.split()[-1]]
            scores = Counter(thing.owner for thing in self.things for _ in range(getattr(thing, measure)))
        else:
            return phrase
        (winner,) = [owner for owner in scores if scores[owner] == max(scores.values())]
        return winner

    def one(self, phrase):
        if match := re.fullmatch(rf"the {SUPERLATIVE} (.*)", phrase):
            key = ORDERS[match[1].removeprefix("second ")]
            value = sorted(map(key, self.group(match[2])))[match[1].startswith("second")]
            fitting = [thing for thing in self.group(match[2]) if key(thing) == value]
        elif phrase.startswith("the "):
            fitting = self.group(phrase.removeprefix("the "))
        else:
            fitting = [thing for thing in self.things if thing.name == phrase]
        if not fitting:
            raise LookupError(phrase)
        (thing,) = fitting
        return thing

    def subjects(self, phrase):
        if match := re.fullmatch(rf"all but the {SUPERLATIVE} of the (.*)", phrase):
            return [t for t in self.group(match[2]) if t is not self.one(f"the {match[1]} {match[2]}")]
        if phrase.startswith("all the "):
            return self.group(phrase.removeprefix("all the "))
        return [self.one(phrase)]

    def place(self, thing, where):
        if "sorting rules" not in where:
            return where[3:]
        rule = r"Rule \d+: (.*?) go [io]n (\w+ \d+)\.(?: This rule does not apply to those that (.*?)\.)?"
        for group, place, exception in reversed(re.findall(rule, self.rules)):
            if thing in self.group(group) and not (exception and self.predicate(exception)(thing)):
                return place
        raise LookupError(thing)

    def job(self, text):
        """The deliveries of a job in the phrasing `steps`."""
        if match := re.fullmatch(r"[Ii]f (.*?), then (find .*); otherwise, (.*)", text):
            if count := re.fullmatch(r"there are at least (\d+) (.*)", match[1]):
                holds = len(self.group(count[2])) >= int(count[1])
            else:
                bound, group = re.search(r"more than \$(\d+) to buy all the (.*)", match[1]).groups()
                holds = sum(thing.cost for thing in self.group(group)) > int(bound)
            return self.job(match[2] if holds else match[3])
        phrase, verb, where = re.fullmatch(
            r"[Ff]ind (.*?), (?:(\w+) \w+, )?and leave \w+ (.*)", text
        ).groups()
        states = (STATES[verb],) if verb else ()
        return {(thing.name, self.place(thing, where), states) for thing in self.subjects(phrase)}

    def load(self, text, limits, moved):
        grams, width = re.search(r"at most (\d+) g in all, with widths \D+ (\d+) mm", limits).groups()
        left = [thing for thing in self.things if thing.name not in moved]
        search = best_of_different_owners if "same owner" in text else best_by_filling_both_limits
        best = search(left, int(grams), int(width))
        return {(thing.name, re.search(r"put [io]n (\w+ \d+)", text)[1], ()) for thing in best}

    def stages(self, instruction, revision):
        request = re.split(r"\. (?:In a description|There are \d+ tagged)", instruction)[0]
        texts = re.split(r"\. \(\d\) ", request)
        texts = texts[1:] or [texts[0].removeprefix("do this job: ")]
        if match := re.fullmatch(r"Change of plan! Do not do job (\d)\. Instead, (.*)\.", revision):
            texts[int(match[1]) - 1] = match[2]
        elif match := re.fullmatch(r"One more job, to be done last: (.*)\.", revision):
            texts.append(match[1])
        stages = [self.job(text) for text in texts if not text.startswith("From")]
        if texts[-1].startswith("From"):
            moved = {item for stage in stages for item, _, _ in stage}
            stages.append(self.load(texts[-1], revision or texts[-1], moved))
        return stages if revision or "in order" in instruction else [set().union(*stages)]


def in_one_phrasing(level, count):
    generator = HomeGenerator("train", {"difficulty": level})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("afield.scenarios.household.generator.trained_phrasings", lambda _: ["steps"])
        return [generator(5, index) for index in range(count)]


@pytest.mark.parametrize(
    ("level", "count"),
    [
        (3, 40),
        (4, 12),
        (5, 1),
        pytest.param(4, 80, marks=pytest.mark.slow),
        pytest.param(5, 15, marks=pytest.mark.slow),
    ],
)
def test_the_words_have_one_answer_and_it_is_the_judges(level, count):
    for home in in_one_phrasing(level, count):
        if home.infeasible.startswith("nothing is"):
            with pytest.raises(LookupError):
                Reader(home).stages(home.instruction, home.request.revision or "")
            continue
        judged = {}
        for delivery in home.request.deliveries:
            judged.setdefault(delivery.stage, set()).add((delivery.item, delivery.place, delivery.states))
        assert Reader(home).stages(home.instruction, home.request.revision or "") == list(judged.values())


@pytest.mark.parametrize("split", SPLITS)
def test_witnesses_win_at_their_last_step_in_every_split_despite_surprises(split):
    env = gym.make(HOUSEHOLD).unwrapped
    for home in sample(5, split, 3, True):
        env.reset(options={"scenario": home})
        results = [env.step(command) for command in home.witness]
        assert [result[4]["success"] for result in results] == [False] * (len(results) - 1) + [True]
        assert not any(result[3] or result[4]["refusal"] for result in results)
        assert home.tags["surprises"] and len(home.witness) <= 110


@pytest.mark.slow
def test_an_impossible_task_shows_why_when_it_is_tried():
    homes = [home for home in sample(3, count=150) if home.infeasible]
    causes = {home.infeasible.split()[-1] for home in homes}
    assert 8 <= len(homes) <= 24 and {"carried", "open"} <= causes
    for home in homes:
        if not home.infeasible.startswith("nothing is"):  # The reader's test covers those.
            assert expert_advice(started(home.model_copy(update={"infeasible": ""}))).quality == "unknown"


def test_the_expert_wins_from_wherever_a_harmless_wanderer_stands():
    rng = Random(0)
    for home in sample(4, count=6, surprises=True):
        env = started(home)
        info = env.reset()[1]
        for _ in range(25):
            harmless = [c for c in info["admissible_commands"] if c.startswith(("go", "take", "open door"))]
            info = env.step(rng.choice(harmless))[4]
        advice = expert_advice(env)
        assert [env.step(command)[4]["success"] for command in advice.commands][-1]


def test_the_top_level_has_every_kind_of_hardness_and_the_first_two_have_none():
    assert not any("hardness" in home.tags for level in (1, 2) for home in sample(level))
    kinds = {kind for home in sample(5) for kind in home.tags["hardness"].split(",")}
    assert kinds - {"impossible"} == {
        *("description", "gathering", "condition", "every", "order"),
        *("restraint", "scarcity", "written_rule", "revision"),
    }


def test_the_top_levels_loads_are_mostly_large_and_sometimes_small():
    homes = [home for home in sample(5) if not home.infeasible]
    sizes = [sum(d.place == h.request.deliveries[-1].place for d in h.request.deliveries) for h in homes]
    assert min(sizes) == 5 and max(sizes) == 10 and sum(size >= 8 for size in sizes) > len(sizes) / 2


def test_at_the_top_level_a_revision_changes_both_limits_and_swaps_are_explained():
    revised = [home for home in sample(5) if home.request.revision]
    swapping = [home for home in sample(5) if "swapped" in " ".join(home.notes.values())]
    assert revised and swapping
    for home in revised:
        stated, corrected = (
            re.findall(r"at most (\d+)", t) for t in (home.instruction, home.request.revision)
        )
        assert stated[0] != corrected[0] and stated[1] != corrected[1]
    assert all("A swap changes who owns" in home.instruction for home in swapping)


@pytest.mark.parametrize("view", ["text", "tensor"])
def test_a_mutant_keeps_its_level_and_can_be_won(view):
    generator = HomeGenerator("train", {"difficulty": 4}).for_view(view)
    home, rng = generator(0, 0), Random(0)
    for _ in range(5):
        parent, home = home, generator.mutate(home, rng)
        assert home.id != parent.id and home.tags["difficulty"] == "4"
        assert started(home, *home.witness[:-1]).step(home.witness[-1])[4]["success"]


def test_a_hold_out_removes_the_composed_tasks_that_contain_it(tmp_path):
    path = tmp_path / "hold_outs.toml"
    path.write_text('[[hold_out]]\ntask = "pick_clean_then_place_in_recep"\n')

    def cleanings(**more):
        homes = afield.generate("household", count=40, difficulty=3, **more)
        return sum("clean" in delivery.states for home in homes for delivery in home.request.deliveries)

    assert cleanings() > cleanings(hold_out=path) == 0


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"tasks": "two_chores"}, "have no types"), ({"preset": "alfworld"}, "its difficulty is 1 or 2")],
)
def test_what_a_composed_task_cannot_have_is_refused(parameters, message):
    with refused(message):
        afield.generate("household", difficulty=3, **parameters)
