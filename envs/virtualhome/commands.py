"""Lists the commands that are worth offering in a state. The rules accept each of them, and others too."""

from collections.abc import Mapping
from functools import lru_cache

from . import needs
from .home import Home
from .rules import RULES, SYNONYMS, allows
from .scenario import VirtualHomeScenario
from .script import ARITIES, DONE
from .sight import sight_of

Commands = dict[str, None]
_MAX_REMEMBERED = 128
ALWAYS_OFFERED = frozenset(verb for verb, rule in RULES.items() if rule.effect).difference(
    SYNONYMS, ["FIND", "PUTOBJBACK", "WASH", "WIPE"]
)
"""The other actions repeat these, or change little or nothing. They are offered if the goal needs them."""


class Menu:
    """The admissible commands in the states of one scenario.

    They name only rooms and what is shown. Those that need the agent near something name only what it is
    CLOSE to. For speed, the commonest of the rules' checks are repeated here. A test holds the two together.
    """

    def __init__(
        self, scenario: VirtualHomeScenario, forms: Mapping[str, str], names: Mapping[int, str]
    ) -> None:
        """`forms` has each action's command in the view, with `{}` for the `names` of its objects."""
        self._scenario = scenario
        self._sight = sight_of(scenario)
        self._forms = forms
        self._names = names
        self._distant = lru_cache(maxsize=16)(self._distant_commands)
        self._affordances = lru_cache(maxsize=None)(self._affordances_of)
        wanted = scenario.goal.verbs
        if any(state == "CLEAN" for _, state in scenario.goal.states):
            wanted |= {"WASH"}
        self._wanted = sorted(wanted.intersection(forms) - ALWAYS_OFFERED)
        self._nearby: dict[tuple[object, ...], tuple[Commands, list[str]]] = {}

    def commands(self, home: Home) -> Commands:
        """Return the admissible commands."""
        shown = self._sight.shown(home)
        key = (home.graph_key, home.room, home.close, home.faced if self._wanted else None, shown)
        found = self._nearby.get(key)
        if not found:
            if len(self._nearby) >= _MAX_REMEMBERED:
                self._nearby = {}
            found = self._nearby[key] = (self._nearby_commands(home, shown), self._dead_walks(home))
        nearby, dead_walks = found
        commands = self._distant(shown, home.is_down) | nearby
        for command in dead_walks:
            commands.pop(command, None)
        return commands

    def _dead_walks(self, home: Home) -> list[str]:
        """The walks to what the agent holds, and to what is in no room."""
        nodes = [node for node in home.loose if node in home.held or home.room_of(node) is None]
        return [self._forms["WALK"].format(self._names[node]) for node in nodes]

    def _nearby_commands(self, home: Home, shown: frozenset[int]) -> Commands:
        """The commands on what the agent is close to, holds, wears or faces."""
        commands: Commands = {}
        close = home.close & shown
        for node in close:
            for verb in self._verbs_for(home, node):
                commands[self._forms[verb].format(self._names[node])] = None
        for thing in home.held:
            self._add_uses(commands, home, thing, close)
        worn = home.sources(home.me, "ON")
        if worn:
            self._add_if_allowed(commands, home, "PUTOFF", shown.intersection(worn))
        for verb in self._wanted:
            self._add_if_allowed(commands, home, verb, close | shown.intersection((*home.faced, *home.held)))
        return commands

    def _distant_commands(self, shown: frozenset[int], is_down: bool) -> Commands:
        """The commands that need nothing to be at hand."""
        names = [self._names[node] for node in shown | self._scenario.rooms]
        commands = [self._forms[DONE], *map(self._forms["TURNTO"].format, names)]
        if is_down:
            commands.append(self._forms["STANDUP"])
        else:
            commands += map(self._forms["WALK"].format, names)
        return dict.fromkeys(sorted(commands))  # The view sorts them at each step, which is then quick.

    def _affordances_of(self, node: int) -> frozenset[needs.Affordance]:
        return needs.affordances(self._scenario.nodes[node])

    def _verbs_for(self, home: Home, node: int) -> list[str]:
        """What the agent can do to one thing that it is close to."""
        can, states = self._affordances(node), home.states
        has_free_hand = len(home.held) < 2
        verbs = []
        if (
            needs.GRABBABLE in can
            and has_free_hand
            and node not in home.origins
            and not home.is_shut_in(node)
        ):
            verbs.append("GRAB")
        if needs.OPENABLE in can:
            if has_free_hand and node in states["CLOSED"] and node not in states["ON"]:
                verbs.append("OPEN")
            if node in states["OPEN"]:
                verbs.append("CLOSE")
        if needs.HAS_SWITCH in can:
            if node in states["OFF"] and node not in states["PLUGGED_OUT"]:
                verbs.append("SWITCHON")
            if node in states["ON"]:
                verbs.append("SWITCHOFF")
        if needs.HAS_PLUG in can and has_free_hand:
            if node in states["PLUGGED_OUT"]:
                verbs.append("PLUGIN")
            if node in states["PLUGGED_IN"]:
                verbs.append("PLUGOUT")
        if needs.SITTABLE in can and allows(home, RULES["SIT"], (node,)):
            verbs.append("SIT")
        if needs.LIEABLE in can and allows(home, RULES["LIE"], (node,)):
            verbs.append("LIE")
        return verbs

    def _add_uses(self, commands: Commands, home: Home, thing: int, close: frozenset[int]) -> None:
        """Add what the agent can do with a thing that it holds."""
        forms, name, can = self._forms, self._names[thing], self._affordances(thing)
        commands[forms["DROP"].format(name)] = None
        if needs.CLOTHES in can:
            commands[forms["PUTON"].format(name)] = None
        for place in close:
            if place == thing:
                continue
            commands[forms["PUTBACK"].format(name, self._names[place])] = None
            if needs.LETS_THINGS_IN.holds(home, place):
                commands[forms["PUTIN"].format(name, self._names[place])] = None
            if needs.POURABLE in can and needs.RECIPIENT in self._affordances(place):
                commands[forms["POUR"].format(name, self._names[place])] = None

    def _add_if_allowed(self, commands: Commands, home: Home, verb: str, nodes: frozenset[int]) -> None:
        """Add an action of one object for each of these nodes that its rule allows, or else one of none."""
        if ARITIES[verb] == 0:
            nodes = frozenset([home.me])
        rule = RULES[verb]
        for node in nodes:
            if allows(home, rule, (node,)):
                commands[self._forms[verb].format(self._names[node])] = None
