"""The text view: rooms and things in words, and script lines as commands."""

from collections.abc import Iterable
from functools import cache, lru_cache, partial

from ...core.jit import Array
from ..world import Ending
from .arrays import HomeArrays
from .commands import Commands
from .dialogue import HomeDialogue
from .graph import RELATIONS
from .home import Home, first_state
from .plans import plan_lines, run_plan
from .scenario import VirtualHomeScenario
from .script import ARITIES, DONE, SENTENCES, Line, Refusal, is_done, read_line

_FORMS = {verb: f"[{verb}]{' {}' * arity}" for verb, arity in ARITIES.items()} | {DONE: DONE}
_HOW_TO_PLAY = (
    "Give one line at a time, such as [WALK] <name> (id) or [PUTIN] <name> (id) <name> (id), and then done. "
    f"[PUTBACK] puts one thing on another. The actions are {', '.join(SENTENCES)}."
)


class TextView(HomeDialogue):
    """Describes a room when the agent enters it. After other steps, it lists only what is newly seen."""

    forms = _FORMS

    def __init__(self, scenario: VirtualHomeScenario) -> None:
        self._labels = {node.id: node.label for node in scenario.nodes.values()}
        super().__init__(scenario, self._labels)
        self._first_description = cache(partial(self._description, first_state(scenario)))
        self._untouched = lru_cache(maxsize=8)(partial(self._descriptions, first_state(scenario)))
        self._opening = lru_cache(maxsize=1)(self._opening_of)

    def read(self, command: str) -> Line | Refusal:
        return read_line(command)

    def remark(self, home: Home, text: str) -> str:
        return text

    def opening(self, arrays: HomeArrays) -> str:
        return self._opening(arrays.get())

    def reply(self, before: Home, line: Line, after: Home) -> str:
        parts = [SENTENCES[line.verb].format(*map(self._labels.__getitem__, line.ids))]
        in_sight = self.sight.in_sight(after)
        walks_to_room = line.verb in ("WALK", "RUN", "FIND") and line.ids[0] == after.room
        if after.room != before.room or walks_to_room:
            parts.append(self._room(after, in_sight))
        elif in_sight is not before.in_sight:
            revealed = in_sight - self.sight.in_sight(before)
            if revealed:
                parts.append(f"You now see:{self._descriptions(after, revealed)}")
        parts.append(self._posture(after, in_sight))
        return "\n".join(parts)

    def step(self, arrays: HomeArrays, status: Array, command: str, admissible: Commands) -> tuple[str, str]:
        """Carry out a line, or a whole plan: several lines of which the last is `done`."""
        if "\n" in command:
            plan, _, last = command.strip().rpartition("\n")
            if plan and is_done(last):
                return self._submit(arrays, status, plan_lines(plan))
        return super().step(arrays, status, command, admissible)

    def _submit(self, arrays: HomeArrays, status: Array, texts: list[str]) -> tuple[str, str]:
        """Run a plan as EAI does, and end the episode. Each line counts as a step."""
        steps_left = status["limit"].item() - status["steps"].item()
        if len(texts) > steps_left:
            reason = (
                f"The plan has {len(texts)} lines before done, and there are steps for only {steps_left}."
            )
            return self.refuse(arrays.get(), Refusal("parsing", reason))
        home, score = run_plan(arrays.get(), texts)
        arrays.set(home, status)
        status["steps"] += len(texts)
        errors = [f"Line {error.step + 1}: {error.kind}: {error.reason}" for error in score.errors]
        if score.was_run:
            return "\n".join([*errors, self.finish(home, status)]), ""
        status["ending"] = Ending.LOST
        return "\n".join([*errors, "The plan was not run."]), ""

    def _opening_of(self, home: Home) -> str:
        in_sight = self.sight.in_sight(home)
        surroundings = self._room(home, in_sight)
        if self.scenario.observability == "full":
            surroundings = f"You are in {self._labels[home.room]}. The graph is:\n{self._graph(home)}"
        return (
            f"You are {self._labels[home.me]}. The rooms are {self._listed(self.scenario.rooms)}.\n"
            f"{surroundings}\n{self._posture(home, in_sight)}\n{_HOW_TO_PLAY}\n\nYour task is to: {self.task}"
        )

    def _room(self, home: Home, in_sight: frozenset[int]) -> str:
        heading = f"You are in {self._labels[home.room]}. You see:"
        if home.touched.isdisjoint(in_sight):
            return heading + self._untouched(in_sight)
        return heading + self._descriptions(home, in_sight)

    def _descriptions(self, home: Home, nodes: frozenset[int]) -> str:
        """Each node's description, after a line break."""
        touched, as_at_first = home.touched, self._first_description
        lines = [
            self._description(home, node) if node in touched else as_at_first(node) for node in sorted(nodes)
        ]
        return "\n".join(["", *lines])

    def _description(self, home: Home, node: int) -> str:
        """Such as `<cup> (123): DIRTY, ON <table> (45)`. Nearly everything is CLEAN, so that goes unsaid."""
        details: list[str] = [state for state in home.states_of(node) if state != "CLEAN"]
        for relation in ("ON", "INSIDE"):
            for place in home.targets(node, relation):
                if place in self.sight.things or place == home.me:
                    details.append(f"{relation} {self._labels[place]}")
        if not details:
            return self._labels[node]
        return f"{self._labels[node]}: {', '.join(details)}"

    def _posture(self, home: Home, in_sight: frozenset[int]) -> str:
        """How the agent stands, and what it is close to, faces and holds."""
        text = "You are standing."
        if home.is_down:
            text = "You are lying." if home.me in home.states["LYING"] else "You are sitting."
        close = (home.close & in_sight).difference(home.held)
        if close:
            text += f" You are close to {self._listed(close)}."
        faced = home.faced & in_sight
        if faced:
            text += f" You face {self._listed(faced)}."
        for thing in home.held:
            side = "right" if thing in home.targets(home.me, "HOLDS_RH") else "left"
            text += f" Your {side} hand holds {self._labels[thing]}."
        return text

    def _listed(self, nodes: Iterable[int]) -> str:
        return ", ".join(map(self._labels.__getitem__, sorted(nodes)))

    def _graph(self, home: Home) -> str:
        """Every node on a line of its own, with its properties, its states and the ids at its edges' ends."""
        lines = []
        for node in sorted(home.nodes.values()):
            parts = [node.label]
            for heading, words in (("properties", node.properties), ("states", home.states_of(node.id))):
                if words:
                    parts.append(f"{heading}: {' '.join(words)}")
            for relation in RELATIONS:
                targets = sorted(home.all_targets(node.id, relation))
                if targets:
                    parts.append(f"{relation}: {' '.join(map(str, targets))}")
            lines.append("; ".join(parts))
        return "\n".join(lines)
