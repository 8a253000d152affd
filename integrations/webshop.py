"""WebShop's `WebAgentTextEnv`, for code written against it. All environments share one catalogue."""

import string
import sys
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import zip_longest
from numbers import Integral
from pathlib import Path
from random import Random
from typing import Any, cast

import numpy as np

from ..core.checks import whole_number
from ..core.errors import InputError, PathLike
from ..envs.episode import Episode, PackedScenario
from ..envs.views import WordView
from ..envs.webshop.rules import PageKind, ShopState, read_command
from ..envs.webshop.scenario import ShopScenario
from ..scenarios.webshop.goals import Goal, Goals
from ..scenarios.webshop.importer import Settings, validate_settings

__all__ = ["WebAgentTextEnv"]

GoalDict = dict[str, Any]
_TEXT = WordView("text")


class SimServer:
    """The goals that sessions are numbered in."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder, self._price_seed = settings, Path.cwd(), settings.price_seed

    def __getstate__(self) -> dict[str, Any]:
        """A copy shares the catalogue or, in another process, reads it again."""
        return {name: value for name, value in vars(self).items() if name != "_source"}

    @cached_property
    def _source(self) -> Goals:
        return self._settings.goals(self._folder)

    @cached_property
    def goals(self) -> list[GoalDict]:
        """Made when first read, since they take megabytes. From then on, changes to them count."""
        return [self._describe(number) for number in range(len(self._source))]

    def _goal(self, number: int) -> GoalDict:
        goals = vars(self).get("goals")
        count = len(self._source if goals is None else goals)
        number = whole_number("session", number, -count, count - 1)
        return self._describe(number) if goals is None else goals[number]

    def _weights(self) -> Sequence[float]:
        return [goal["weight"] for goal in self.goals] if "goals" in vars(self) else self._source.weights

    def _describe(self, number: int) -> GoalDict:
        goal, shop = self._source.goal(number, self._price_seed), self._source.shop
        product = shop.products[shop.numbers[goal.asin]]
        pairs = [wish for wish in goal.options if isinstance(wish, tuple)]
        return {
            "asin": goal.asin,
            "category": product.category,
            "query": product.query,
            "name": product.title,
            "product_category": product.shelves,
            "instruction_text": goal.instruction,
            "attributes": list(goal.attributes),
            "price_upper": goal.price_limit,
            "goal_options": dict(pairs) if len(pairs) == len(goal.options) else list(goal.options),
            "weight": self._source.weights[number],
        }


class WebAgentTextEnv:
    def __init__(
        self,
        observation_mode: str = "text",
        file_path: PathLike = "data",
        attr_path: PathLike | None = None,
        server: SimServer | None = None,
        *,
        seed: int = 0,
        num_products: int | None = None,
        human_goals: bool | None = False,
        nouns: bool | PathLike = True,
        filter_goals: Callable[[int, GoalDict], bool] | None = None,
        limit_goals: int = -1,
        session_prefix: str | None = None,
        num_prev_obs: int = 0,
        num_prev_actions: int = 0,
        get_image: bool = False,
        show_attrs: bool = False,
        **ignored: Any,
    ) -> None:
        """As in WebShop, other arguments are accepted and ignored."""
        if get_image or show_attrs:
            raise InputError("afield's WebShop has neither get_image nor show_attrs")
        given = {"mode": observation_mode, "path": file_path, "attributes": attr_path, "price_seed": seed}
        more = {"products": num_products, "human_goals": bool(human_goals), "nouns": nouns}
        settings = validate_settings(given | more, "WebAgentTextEnv")
        self.observation_mode, self.session_prefix = settings.mode, session_prefix
        self.num_prev_obs, self.num_prev_actions = num_prev_obs, num_prev_actions
        self._random = Random(settings.price_seed)
        self.server = server or SimServer(settings)
        if filter_goals and not server:
            self.server.goals = [goal for at, goal in enumerate(self.server.goals) if filter_goals(at, goal)]
        if limit_goals != -1 and not server and limit_goals < len(goals := self.server.goals):
            count = whole_number("limit_goals", limit_goals, 1, len(goals))
            shares, random = np.array(self.server._weights()), np.random.default_rng(settings.price_seed)
            kept = random.choice(len(goals), count, replace=False, p=shares / shares.sum())
            self.server.goals = [goals[at] for at in kept]
        self.reset()

    def initialize(self, goals: list[GoalDict] | None = None) -> None:
        """Some versions of verl-agent give each worker the first one's goals."""
        if goals is not None:
            self.server.goals = goals

    def reset(
        self, session: int | str | None = None, instruction_text: str | None = None
    ) -> tuple[str, None]:
        """A number is a goal's. Any other session draws a goal by weight: a name, the same each time."""
        name = (
            "".join(self._random.choices(string.ascii_lowercase, k=10)) if session is None else str(session)
        )
        self.session = (self.session_prefix or "") + name
        if not isinstance(session, Integral):
            if not (weights := self.server._weights()):
                raise InputError("no goals are left to draw from")
            (session,) = Random(self.session).choices(range(len(weights)), weights)
        described = self.server._goal(int(session))
        options = described["goal_options"]
        goal = Goal(
            described["asin"],
            described["instruction_text"],
            tuple(described["attributes"]),
            tuple(options.items() if isinstance(options, dict) else options),
            described["price_upper"],
        )
        scenario = self.server._source.scenario_of(
            goal, price_seed=self.server._price_seed, mode=self.observation_mode
        )
        self._episode = Episode(PackedScenario(scenario))
        self.observation: str = _TEXT.observe(self._episode)[0]
        self.instruction_text = instruction_text or self.get_instruction_text()
        self._pages = deque([self.observation], self.num_prev_obs)
        self._actions = deque[str](maxlen=self.num_prev_actions)
        return self.observation, None

    def step(self, action: str) -> tuple[str, float, bool, None]:
        """There is no step limit. After a purchase, only a search does anything: it shops again."""
        reward, done = 0.0, False
        if self._visit.page == PageKind.RECEIPT and read_command(str(action))[0] == "search":
            self._episode = Episode(self._episode.packed)
        if self._visit.page != PageKind.RECEIPT:
            _TEXT.step(self._episode, action)
            self.observation, reward = self._episode.reply, self._episode.status["reward"].item()
            done = self._visit.page == PageKind.RECEIPT
        self._actions.appendleft(action)
        history = [one for pair in zip_longest(self._actions, self._pages) for one in pair if one is not None]
        self._pages.appendleft(self.observation)
        return " [SEP] ".join([*reversed(history), self.observation]), reward, done, None

    def get_available_actions(self) -> dict[str, Any]:
        return {"has_search_bar": self._visit.page == PageKind.SEARCH, "clickables": self._visit.clickables()}

    def get_instruction_text(self) -> str:
        space = " " * (self._visit.page == PageKind.SEARCH)
        return f"Instruction:{space}{self._episode.packed.scenario.instruction}"

    def render(self, mode: str = "human") -> None:
        """WebShop's does nothing either."""

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def unwrapped(self) -> "WebAgentTextEnv":
        return self

    @property
    def _visit(self) -> ShopState:
        scenario = cast(ShopScenario, self._episode.packed.scenario)
        return ShopState(scenario.shop, self._episode.arrays)


# Importing WebShop registers it with the old `gym` package, which its users have imported by then.
if gym := sys.modules.get("gym"):
    gym.register("WebAgentTextEnv-v0", entry_point=f"{__name__}:WebAgentTextEnv")
