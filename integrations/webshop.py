"""WebShop's `WebAgentTextEnv`, for code written against it. All environments share one catalogue."""

import os
import string
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from itertools import zip_longest
from numbers import Integral
from pathlib import Path
from random import Random
from typing import Any, NoReturn, cast

from ..core.errors import InputError, PathLike, path_of
from ..envs.episode import Episode, PackedScenario
from ..envs.views import WordView
from ..envs.webshop.rules import PageKind, ShopState, read_command
from ..envs.webshop.scenario import ShopScenario
from ..scenarios.webshop.importer import validate_settings
from .webshop_sim_server import GoalDict, SimServer, get_reward
from .webshop_site.addresses import TAB_NAMES, Address
from .webshop_site.pages import shop_page

__all__ = ["WebAgentTextEnv", "get_reward"]

DATA_VARIABLE = "WEBSHOP_DATA"
_GYM_ID = "WebAgentTextEnv-v0"
_TEXT = WordView("text")
_STATE_MODES = ("html", "url")
"""The observation modes that are an entry of `state`."""
_NO_LIMIT = -1
_SESSION_NAME_LENGTH = 10
_SMALL_FILE = "items_shuffle_1000.json"
_SMALL_PRODUCT_COUNT = 1000


class WebAgentTextEnv:
    """WebShop's text environment, with its arguments and methods.

    Args:
        observation_mode: "text", "text_rich", "html" or "url".
        file_path: The products' file, or WebShop's `data` folder. By default, the path in the environment
            variable `WEBSHOP_DATA`, or else the `data` folder of a checkout of WebShop.
        attr_path: The file of the products' attributes.
        server: Another environment's `server`, to share its goals.
        seed: Draws the prices and price limits, and the goals of resets that name no session.
        num_products: How many products to keep, or None for all.
        human_goals: Whether to use the instructions that people wrote, rather than the synthetic ones.
        nouns: A JSON file of each title's nouns. True takes the one beside the products, and False none.
        on_disk: Whether to index the products on disk. By default, only a file of more than 512 MB is.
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
        file_path: PathLike | None = None,
        attr_path: PathLike | None = None,
        server: SimServer | None = None,
        *,
        seed: int = 0,
        num_products: int | None = None,
        human_goals: bool | None = False,
        nouns: bool | PathLike = True,
        on_disk: bool | None = None,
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
        if file_path is None:
            file_path = Path() if server else _default_path(num_products)
        fields = {
            "mode": "text" if observation_mode in _STATE_MODES else observation_mode,
            "path": file_path,
            "attributes": attr_path,
            "price_seed": seed,
            "products": num_products,
            "human_goals": bool(human_goals),
            "nouns": nouns,
            "on_disk": on_disk,
        }
        settings = validate_settings(fields, "WebAgentTextEnv")
        self.observation_mode = observation_mode if observation_mode in _STATE_MODES else settings.mode
        self._text_mode = settings.mode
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
        self.session = ""
        self._record: dict[str, Any] = {}
        """This episode's entry in `server.user_sessions`."""
        self.reset()

    def initialize(self, goals: Sequence[GoalDict] | None = None) -> None:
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
        name = (self.session_prefix or "") + str(session)
        goal = (
            self.server.goal(int(session)) if isinstance(session, Integral) else self.server.draw_goal(name)
        )
        self._episode = Episode(PackedScenario(self.server.scenario(goal, self._text_mode)))
        self._open_record(name, goal)
        self.instruction_text = instruction_text or self.get_instruction_text()
        self.observation: str = self._in_mode(_TEXT.observe(self._episode)[0])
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
            page_before = self._state.page
            _TEXT.step(self._episode, action)
            if not self._episode.refusal:
                self._update_record(page_before)
            self.observation = self._in_mode(self._episode.reply)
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
        instruction = self._scenario.instruction
        if self._state.page == PageKind.SEARCH:
            return f"Instruction: {instruction}"
        return f"Instruction:{instruction}"

    @property
    def state(self) -> dict[str, str]:
        """The page's `url` and `html`, and the `instruction_text`."""
        return {
            "url": Address.of(self._state).simulated_url(self.session),
            "html": shop_page(self._scenario, self._state, self.session),
            "instruction_text": self.instruction_text,
        }

    def get_image(self) -> NoReturn:
        """Raise `InputError`, since afield keeps no pictures of products."""
        raise InputError("afield's WebShop has no pictures of its products")

    def render(self, mode: str = "human") -> None:
        """Do nothing, as in WebShop."""

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    @property
    def unwrapped(self) -> "WebAgentTextEnv":
        """This environment, as Gym's wrappers expect."""
        return self

    def _in_mode(self, text: str) -> str:
        """Return the page in the observation mode, given its text."""
        if self.observation_mode in _STATE_MODES:
            return self.state[self.observation_mode]
        return text

    def _open_record(self, name: str, goal: GoalDict) -> None:
        """Put a new episode's record in `server.user_sessions`, in place of the last one's."""
        sessions = self.server.user_sessions
        if sessions.get(self.session) is self._record:
            sessions.pop(self.session, None)
        self.session = name
        self._record = {"goal": goal, "done": False, **_record_of_search_page()}
        sessions[name] = self._record

    def _update_record(self, page_before: int) -> None:
        """Note in the episode's record where an action led, and count it under WebShop's name for it."""
        record = self._record
        here = Address.of(self._state)
        if here.page == PageKind.SEARCH:
            record.update(_record_of_search_page())
            return
        record["keywords"] = here.query.split(" ")
        record["page"] = here.page_number
        record["asin"] = here.asin or None
        record["options"] = here.options
        if here.page == PageKind.RESULTS:
            record["actions"]["search"] += 1
        elif here.page in TAB_NAMES:
            record["actions"][TAB_NAMES[here.page]] += 1
        elif here.page == PageKind.RECEIPT:
            record["actions"]["purchase"] += 1
            product, price = self.server.product_item_dict[here.asin], self.server.product_prices[here.asin]
            verdict: Any = get_reward(product, record["goal"], price, here.options, verbose=True)
            record["reward"], record["verbose_info"] = verdict
            record["done"] = True
        elif page_before == PageKind.RESULTS:
            record["actions"]["asin"] += 1
            record["asins"].add(here.asin)
        elif page_before == PageKind.ITEM:
            record["actions"]["options"] += 1

    @property
    def _has_bought(self) -> bool:
        return self._state.page == PageKind.RECEIPT

    @property
    def _scenario(self) -> ShopScenario:
        return cast(ShopScenario, self._episode.packed.scenario)

    @property
    def _state(self) -> ShopState:
        return ShopState(self._scenario.shop, self._episode.arrays)


def _record_of_search_page() -> dict[str, Any]:
    """The entries of an episode's record that WebShop clears whenever it shows the search page."""
    return {
        "keywords": None,
        "page": None,
        "asin": None,
        "asins": set(),
        "options": {},
        "actions": defaultdict(int),
    }


def _default_path(product_count: int | None) -> Path:
    """Find the products when no path is given. WebShop itself reads them from its own `data` folder."""
    if os.environ.get(DATA_VARIABLE):
        folders = [path_of(os.environ[DATA_VARIABLE])]
    else:
        folders = [Path("data"), Path("..", "data")]  # WebShop's baselines are run from a subfolder.
        package = find_spec("web_agent_site")
        if package:
            folders += [Path(place).parent / "data" for place in package.submodule_search_locations or ()]
        folders = [folder for folder in folders if any(folder.rglob("[iI]tems_shuffle*"))]
    if not folders:
        raise InputError(f"found no WebShop data; give file_path, or set {DATA_VARIABLE} to its data folder")
    # A folder may have the large file too. WebShop reads the small one unless its source is edited.
    wants_few = isinstance(product_count, int) and product_count <= _SMALL_PRODUCT_COUNT
    if wants_few and (folders[0] / _SMALL_FILE).exists():
        return folders[0] / _SMALL_FILE
    return folders[0]


def _register_with_gym() -> None:
    """Register the environment with the old `gym` package, as importing WebShop does."""
    gym = import_module("gym")
    gym.register(_GYM_ID, entry_point=f"{__name__}:WebAgentTextEnv", order_enforce=False)
    # The checker refuses WebShop's interface. Before gym 0.25, `register` has no such argument.
    gym.spec(_GYM_ID).disable_env_checker = True


if find_spec("gym"):
    _register_with_gym()
