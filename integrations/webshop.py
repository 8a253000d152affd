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
from ..envs.scenario import Scenario
from ..envs.views import WordView
from ..envs.webshop.rules import PageKind, ShopState, read_command
from ..envs.webshop.scenario import ShopScenario
from ..scenarios.webshop.goals import Goal, Goals
from ..scenarios.webshop.importer import Settings, validate_settings

__all__ = ["WebAgentTextEnv"]

GoalDict = dict[str, Any]
_TEXT = WordView("text")
_NO_LIMIT = -1
_SESSION_NAME_LENGTH = 10


class SimServer:
    """WebShop's list of goals. A session's number is an index into it. Environments can share the list."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = Path.cwd()
        self._price_seed = settings.price_seed

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the catalogue, which a copy shares or, in another process, reads again."""
        return {name: value for name, value in vars(self).items() if name != "_source"}

    @cached_property
    def goals(self) -> list[GoalDict]:
        """WebShop's dict for each goal. The dicts take megabytes, so they are made only when first asked for.

        Once this list has been read or set, scenarios are made from it, so a caller's changes take effect.
        """
        return [self._describe(number) for number in range(len(self._source))]

    def weights(self) -> Sequence[float]:
        """Return each goal's weight in a random draw."""
        if self._has_goal_list:
            return [goal["weight"] for goal in self.goals]
        return self._source.weights

    def scenario(self, number: int, mode: str) -> Scenario:
        """Return the scenario of the goal with this index, in an observation mode."""
        count = len(self.goals) if self._has_goal_list else len(self._source)
        number = whole_number("session", number, -count, count - 1)
        fields = self.goals[number] if self._has_goal_list else self._describe(number)
        options = fields["goal_options"]
        goal = Goal(
            fields["asin"],
            fields["instruction_text"],
            tuple(fields["attributes"]),
            tuple(options.items() if isinstance(options, dict) else options),
            fields["price_upper"],
        )
        return self._source.scenario_of(goal, price_seed=self._price_seed, mode=mode)

    def keep_matching(self, is_kept: Callable[[int, GoalDict], bool]) -> None:
        """Keep only the goals that a function of their index and dict accepts."""
        self.goals = [goal for index, goal in enumerate(self.goals) if is_kept(index, goal)]

    def keep_at_most(self, count: int) -> None:
        """Keep only `count` goals, drawn by weight."""
        if count >= len(self.goals):
            return
        count = whole_number("limit_goals", count, 1, len(self.goals))
        weights = np.array(self.weights())
        rng = np.random.default_rng(self._price_seed)
        kept = rng.choice(len(self.goals), count, replace=False, p=weights / weights.sum())
        self.goals = [self.goals[index] for index in kept]

    @cached_property
    def _source(self) -> Goals:
        return self._settings.goals(self._folder)

    @property
    def _has_goal_list(self) -> bool:
        """Whether `goals` has been read or set. `cached_property` keeps its value in the instance's dict."""
        return "goals" in vars(self)

    def _describe(self, number: int) -> GoalDict:
        """Return WebShop's dict for the goal with this index."""
        goal = self._source.goal(number, self._price_seed)
        shop = self._source.shop
        product = shop.products[shop.numbers[goal.asin]]
        # Options that each have a name and a value are a dict in WebShop, and bare values are a list.
        pairs = [option for option in goal.options if isinstance(option, tuple)]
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
    """WebShop's text environment, with its arguments and methods.

    Args:
        observation_mode: "text" or "text_rich".
        file_path: The products' file, or WebShop's `data` folder.
        attr_path: The file of the products' attributes.
        server: Another environment's `server`, to share its goals.
        seed: Draws the prices and price limits, and the goals of resets that name no session.
        num_products: How many products to keep, or None for all.
        human_goals: Whether to use the instructions that people wrote, rather than the synthetic ones.
        nouns: A JSON file of each title's nouns. True takes the one beside the products, and False none.
        filter_goals: Given a goal's index and dict, says whether to keep it.
        limit_goals: How many goals to keep, drawn by weight, or -1 for all.
        session_prefix: Text to put before each session's name.
        num_prev_obs: How many earlier pages an observation includes.
        num_prev_actions: How many earlier actions an observation includes.
        get_image: Must be false.
        show_attrs: Must be false.
        **ignored: As in WebShop, other arguments are accepted and ignored.

    Raises:
        InputError: If an argument is invalid, or the files cannot be read.
    """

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
        limit_goals: int = _NO_LIMIT,
        session_prefix: str | None = None,
        num_prev_obs: int = 0,
        num_prev_actions: int = 0,
        get_image: bool = False,
        show_attrs: bool = False,
        **ignored: Any,
    ) -> None:
        if get_image or show_attrs:
            raise InputError("afield's WebShop has neither get_image nor show_attrs")
        fields = {
            "mode": observation_mode,
            "path": file_path,
            "attributes": attr_path,
            "price_seed": seed,
            "products": num_products,
            "human_goals": bool(human_goals),
            "nouns": nouns,
        }
        settings = validate_settings(fields, "WebAgentTextEnv")
        self.observation_mode = settings.mode
        self.session_prefix = session_prefix
        self.num_prev_obs = num_prev_obs
        self.num_prev_actions = num_prev_actions
        self._rng = Random(settings.price_seed)
        if not server:
            server = SimServer(settings)
            if filter_goals:
                server.keep_matching(filter_goals)
            if limit_goals != _NO_LIMIT:
                server.keep_at_most(limit_goals)
        self.server = server
        self.reset()

    def initialize(self, goals: list[GoalDict] | None = None) -> None:
        """Replace the goals, as some versions of verl-agent do to give every worker the first worker's goals.

        Args:
            goals: Another environment's `server.goals`, or None to change nothing.
        """
        if goals is not None:
            self.server.goals = goals

    def reset(
        self, session: int | str | None = None, instruction_text: str | None = None
    ) -> tuple[str, None]:
        """Start an episode.

        Args:
            session: A goal's number; or a name, which always draws the same goal; or None, for a random goal.
                Goals are drawn by weight.
            instruction_text: A value for the attribute `instruction_text`. It does not change the goal.

        Returns:
            The search page, and None.

        Raises:
            InputError: If there is no such goal.
        """
        if session is None:
            session = "".join(self._rng.choices(string.ascii_lowercase, k=_SESSION_NAME_LENGTH))
        self.session = (self.session_prefix or "") + str(session)
        number = int(session) if isinstance(session, Integral) else self._draw_goal()
        self._episode = Episode(PackedScenario(self.server.scenario(number, self.observation_mode)))
        self.observation: str = _TEXT.observe(self._episode)[0]
        self.instruction_text = instruction_text or self.get_instruction_text()
        self._recent_pages = deque([self.observation], maxlen=self.num_prev_obs)
        self._recent_actions = deque[str](maxlen=self.num_prev_actions)
        return self.observation, None

    def step(self, action: str) -> tuple[str, float, bool, None]:
        """Take an action. There is no step limit, and after a purchase only a search does anything.

        Args:
            action: `search[words]` or `click[label]`.

        Returns:
            The observation, the reward, whether this action made the purchase, and None. The observation is
            the page, after any earlier pages and actions that `num_prev_obs` and `num_prev_actions` ask for.
        """
        # A search after a purchase starts the same episode again.
        if self._has_bought and read_command(str(action))[0] == "search":
            self._episode = Episode(self._episode.packed)
        reward = 0.0
        done = False
        if not self._has_bought:
            _TEXT.step(self._episode, action)
            self.observation = self._episode.reply
            reward = self._episode.status["reward"].item()
            done = self._has_bought

        self._recent_actions.appendleft(action)
        newest_first = [self.observation]
        for action_and_page in zip_longest(self._recent_actions, self._recent_pages):
            newest_first += [text for text in action_and_page if text is not None]
        self._recent_pages.appendleft(self.observation)
        return " [SEP] ".join(reversed(newest_first)), reward, done, None

    def get_available_actions(self) -> dict[str, Any]:
        """Say what can be done on the page.

        Returns:
            `has_search_bar`, and the labels of the `clickables`.
        """
        state = self._state
        return {"has_search_bar": state.page == PageKind.SEARCH, "clickables": state.clickables()}

    def get_instruction_text(self) -> str:
        """Return the instruction as WebShop does: only the search page has a space after "Instruction:"."""
        instruction = self._episode.packed.scenario.instruction
        if self._state.page == PageKind.SEARCH:
            return f"Instruction: {instruction}"
        return f"Instruction:{instruction}"

    def render(self, mode: str = "human") -> None:
        """Do nothing, as in WebShop."""

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    @property
    def unwrapped(self) -> "WebAgentTextEnv":
        """This environment, as Gym's wrappers expect."""
        return self

    def _draw_goal(self) -> int:
        """Return the number of a goal, drawn by weight with the session's name as the seed."""
        weights = self.server.weights()
        if not weights:
            raise InputError("no goals are left to draw from")
        (number,) = Random(self.session).choices(range(len(weights)), weights)
        return number

    @property
    def _has_bought(self) -> bool:
        return self._state.page == PageKind.RECEIPT

    @property
    def _state(self) -> ShopState:
        scenario = cast(ShopScenario, self._episode.packed.scenario)
        return ShopState(scenario.shop, self._episode.arrays)


# Importing WebShop registers its environment with the old `gym` package, so this module does too. Code that
# uses `gym` has imported it by now.
_gym = sys.modules.get("gym")
if _gym:
    _gym.register("WebAgentTextEnv-v0", entry_point=f"{__name__}:WebAgentTextEnv")
