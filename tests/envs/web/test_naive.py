"""The kernel against a slow, obvious statement of the rules, on dictionaries of text."""

import re
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.envs.web.language import Name, parse


def plain(value):
    return "" if str(value).strip() == "0" else str(value).strip()


def number(value):
    return int(value) if re.fullmatch("[1-9][0-9]{0,8}", value) else 0


class Naive:
    def __init__(self, scenario):
        self.scenario, self.roots, above, next_id = scenario, [], [], 1
        self.tables = {name: self.records(columns) for name, columns in scenario.tables.items()}
        for line in scenario.site:
            indent = len(line) - len(line.lstrip())
            above = [node for node in above if node["indent"] < indent]
            node = {"indent": indent, "it": parse(line), "children": [], "id": next_id}
            next_id += max([len(self.tables.get(one["it"].table, [0])) for one in above], default=1)
            (above[-1]["children"] if above else self.roots).append(node)
            above.append(node)
        self.values = {name: plain(value) for name, value in scenario.variables.items()}
        self.values["page"] = next(node["it"].value for node in self.roots if node["it"].role.name == "PAGE")
        self.open, self.history, self.glitched = dict.fromkeys(self.tables, 0), [], False

    @staticmethod
    def records(columns):
        return [
            dict(zip(columns, map(plain, row), strict=True)) for row in zip(*columns.values(), strict=True)
        ]

    def named_by(self, table):
        """The first of its fields that a label lists."""
        rows = ""
        for element in map(parse, self.scenario.site):
            rows = element.table or rows
            if rows == table and (shown := re.search(r"{row\.(\w+)}", element.label)):
                return shown[1]
        raise LookupError(table)

    def place(self, name, row):
        table, _, field = name.text.partition(".")
        if not field:
            return self.values, table
        return self.tables[row[0]][row[1]] if table == "row" else self.tables[table][self.open[table]], field

    def get(self, operand, row):
        if not isinstance(operand, Name):
            return plain(operand)
        holder, key = self.place(operand, row)
        return holder.get(key, "")

    def set(self, name, row, value):
        holder, key = self.place(name, row)
        holder[key] = plain(value)

    def hold(self, guards, row):
        for left, comparison, right in guards:
            right = self.get(right, row)
            if comparison == "has":
                name = str(self.scenario.tables[row[0]][self.named_by(row[0])][row[1]]).lower()
                good = all(word in name for word in re.findall(r"\w+", right.lower()))
            else:
                left = self.get(left, row)
                results = {"==": left == right, "!=": left != right, "~": right in ("", left)}
                good = (results | {"<": number(left) < number(right), ">": number(left) > number(right)})[
                    comparison
                ]
            if not good:
                return False
        return True

    def page(self):
        """(node, row, parent) for everything shown."""
        self.values["found"] = self.values["more"] = ""
        shown = []
        for entry in self.visit(self.roots, None, None):
            if entry[0]["it"].role.name == "DIALOG":
                return [entry, *self.visit(entry[0]["children"], None, entry[0])]
            shown.append(entry)
        return shown

    def visit(self, nodes, row, parent):
        for node in nodes:
            it = node["it"]
            if it.role.name == "EACH":
                for record in self.listed(it):
                    yield from self.visit(node["children"], (it.table, record), node)
            elif self.hold(it.guards, row) and (it.role.name != "PAGE" or it.value == self.values["page"]):
                if it.role.name != "WHEN":
                    yield node, row, parent
                yield from self.visit(node["children"], row, node)

    def listed(self, each):
        table = each.table
        records = [
            record for record in range(len(self.tables[table])) if self.hold(each.guards, (table, record))
        ]
        for order in [one for one in each.statements if self.hold(one.guards, (table, 0))][-1:]:
            sign = 1 if order.verb == "sort" else -1
            records.sort(key=lambda record: sign * number(self.get(order.target, (table, record))))
        self.values["found"] = plain(len(records))
        if not each.per:
            return records
        start = max(number(self.get(each.variable, None)) - 1, 0) * each.per
        self.values["more"] = "1" if len(records) > start + each.per else ""
        return records[start : start + each.per]

    def turn_to(self, page):
        self.values |= dict.fromkeys([*self.scenario.passing, "alert", "notice"], "") | {"page": page}

    def click(self, node, row, parent):
        it = node["it"]
        role, value = it.role.name, plain(it.label if it.value is None else it.value)
        it = parent["it"] if role == "OPTION" else it
        self.values["alert"] = self.values["notice"] = ""
        if it.mark == "broken" or (it.mark == "flaky" and not self.glitched):
            self.glitched |= it.mark == "flaky"
            self.values["alert"] = "Something went wrong. Please try again."
            return
        if it.variable:
            now = self.get(it.variable, row)
            toggled = {"CHECKBOX": "" if now else "1", "BUTTON": "" if now == value else value}
            self.set(it.variable, row, toggled.get(role, value))
        before, moved = (self.values["page"], dict(self.open)), False
        for verb, target, source, guards, each in it.statements:
            for own in [(each, record) for record in range(len(self.tables[each]))] if each else [row]:
                if not self.hold(guards, own):
                    continue
                given = self.get(source, own)
                if verb in ("fail", "stop"):
                    self.values["alert"] = given or self.values["alert"]
                    self.history = (self.history + [before] * moved)[-12:]
                    return
                if verb == "go":
                    moved = True
                    self.turn_to(given)
                elif verb == "open":
                    self.open[own[0]] = own[1]
                else:
                    old = number(self.get(target, own))
                    self.set(
                        target,
                        own,
                        {"=": given, "+=": old + number(given), "-=": max(old - number(given), 0)}[verb],
                    )
        self.history = (self.history + [before] * moved)[-12:]

    def identifier(self, node, row):
        return str(node["id"] + (row[1] if row else 0))

    def do(self, verb, identifier="", text=""):
        if verb == "go_back":
            page, self.open = self.history.pop()
            self.turn_to(page)
        for node, row, parent in self.page() if identifier else ():
            if verb == "select_option" and parent and self.identifier(parent, row) == identifier:
                if node["it"].label == text:
                    return self.click(node, row, parent)
            elif verb != "select_option" and self.identifier(node, row) == identifier:
                return (
                    self.click(node, row, parent)
                    if verb == "click"
                    else self.set(node["it"].variable, row, text)
                )
        return None

    def seen(self):
        """Each element's role, name and what it holds."""
        for node, row, parent in self.page():
            it = node["it"]
            role, value = it.role.name.lower(), plain(it.label if it.value is None else it.value)
            name = re.sub(r"\{(.*?)\}", lambda found, row=row: self.get(Name(found[1]), row) or "0", it.label)
            variable = parent["it"].variable if role == "option" else it.variable
            held = self.get(variable, row) if variable else None
            if role == "checkbox":
                held = bool(held)
            elif variable and role not in ("textbox", "searchbox"):
                held = None if role == "combobox" else held == value
            identifier = "" if role == "text" else self.identifier(node, row)
            yield (
                identifier,
                {"text": "StaticText", "page": "main"}.get(role, role),
                name * (role != "page"),
                held,
            )

    def is_done(self):
        wanted = {name: self.records(columns) for name, columns in self.scenario.tables.items()}
        for change in self.scenario.goal:
            wanted[change.table][change.record][change.field] = plain(change.value)
        return self.tables == wanted


def read(observation):
    pattern = r"""\t+(?:\[(\d+)\] )?(\w+) (['"])(.*?)\3(?: value=(['"])(.*)\5)?(?:, \w+='?(\w+)'?)?"""
    for line in observation.partition("RootWebArea")[2].split("\n")[1:]:
        identifier, role, _, name, _, value, state = re.fullmatch(pattern, line).groups("")
        held = value if role in ("textbox", "searchbox") else state.lower() == "true" if state else None
        yield identifier, role, name, held


@pytest.mark.parametrize("split", ["train", "domain"])
def test_random_walks_agree_with_the_naive_rules(split):
    env, random, verdicts = gym.make("afield/Web-v0", max_steps=500), Random(0), set()
    for number, scenario in enumerate(afield.generate("web", split, 24, surprises=True)):
        (observation, info), naive = env.reset(options={"scenario": scenario}), Naive(scenario)
        # Part or all of the witness first, so that walks also start deep inside forms and after commits.
        script = list(scenario.witness[: -1 if number % 2 else random.randrange(len(scenario.witness))])
        for step in range(len(script) + (60 if number % 4 < 3 else 0)):
            assert list(read(observation)) == list(naive.seen())
            choices = [one for one in info["admissible_commands"] if not one.startswith(("send", "ask"))]
            command = script[step] if step < len(script) else random.choice(choices)
            verb, *arguments = [
                command.partition("(")[0],
                *(m[1] for m in re.findall(r"""(['"])(.*?)\1(?=[,)])""", command)),
            ]
            if verb == "fill" and step >= len(script) and random.random() < 0.5:
                arguments[1] = random.choice(["", "lamp", "THE", "7", "a b", "über"])
                command = f"fill({arguments[0]!r}, {arguments[1]!r})"
            observation, *_, info = env.step(command)
            assert not info["refusal"]
            naive.do(verb, *arguments * (verb != "ask"))
        won = env.step(scenario.witness[-1])[4]["success"]
        assert won == naive.is_done()
        verdicts.add(won)
    assert verdicts == {True, False}
