"""Keeps track of an episode: what has been seen and tried, and what of the instruction has been used."""

from collections import Counter
from functools import lru_cache

from .commands import Value, parts_of, values_in_prose, values_on_page
from .options import MAX_MATCHES, Features, Option, option_of
from .text import Instruction, Line, Match, Page, words_of

_MAX_VALUES = 200
_NO_LINE = Line(0, "", "", "", "")


class History:
    """What an agent has seen and done in one episode. Call `see` and then `did` for each step."""

    def __init__(self, opening: str) -> None:
        self.instruction = Instruction(opening)
        self.page = Page("")
        self.earlier_page = self.page
        self._unread_pages: list[Page] = []
        """The earlier pages whose values are not yet in `_earlier_values`. Most episodes need none."""
        self._earlier_values: dict[Value, None] = {}
        self.taken: list[Option] = []
        """The commands that have been given."""
        self.tries: Counter[str] = Counter()
        """How often each option's key has been given."""
        self.uses: dict[int, list[str]] = {}
        """For each position in the instruction, the heads of the commands that have used its word."""
        self.focus = -1
        """The position in the instruction that was the last to be used for the first time."""
        self.stage = ""
        """The head of the last command that used a part of the instruction in a new way."""
        self.patterns_in_sentence: dict[str, None] = {}
        """The patterns of the commands that were given since the focus came to its sentence."""
        self.replies: dict[str, Features] = {}
        """For each option's key, what the reply to it shared with the instruction."""
        self.offered: dict[str, Option] = {}
        """The commands that could be given on the present page."""
        self.earlier_keys: set[str] = set()
        """The keys of those that could be given on the page before."""
        self.last_line = -1
        """The number of the line that the last command named."""
        self._options: dict[tuple[str, Line], Option] = {}

    @property
    def sentence(self) -> int:
        """The instruction's sentence that the agent is working on."""
        return self.instruction.sentence_of[self.focus] if self.focus >= 0 else 0

    def see(self, page: Page) -> None:
        """Take in an observation."""
        self._unread_pages.append(self.page)
        self.earlier_page, self.page = self.page, page
        self.earlier_keys = {option.key for option in self.offered.values()}
        self.offered = {}
        if self.taken and page.lines:
            matches = self.instruction.matches(words_of(page.lines[0].name), self.sentence)
            self.replies[self.taken[-1].key] = [self.use_of(match) for match in matches[:MAX_MATCHES]]

    def did(self, command: str) -> None:
        """Take in the command that was given on the present page."""
        option = self.option(command)
        self.taken.append(option)
        self.tries[option.key] += 1
        self.last_line = self.line_number(command)
        sentence = self.sentence
        for _, match in reversed(option.matches):
            if match.start not in self.uses:
                self.focus = match.start
            if option.head not in self.uses.get(match.start, ()):
                self.stage = option.head
            for position in match.positions:
                self.uses.setdefault(position, []).append(option.head)
        if self.sentence != sentence:
            self.patterns_in_sentence = {}
            self._options = {}  # Words that the instruction has twice now match elsewhere.
        self.patterns_in_sentence[option.pattern] = None

    def line_number(self, command: str) -> int:
        """Return the number of the line whose label is the command's first argument, or -1."""
        arguments = parts_of(command).arguments
        return self.page.labelled.get(arguments[0], -1) if arguments else -1

    def option(self, command: str) -> Option:
        """Return what can be said of a command on the present page."""
        number = self.line_number(command)
        line = self.page.lines[number] if number >= 0 else _NO_LINE
        option = self._options.get((command, line))
        if option is None:
            heading = self.page.heading_of(number) if number >= 0 else _NO_LINE
            option = option_of(self.instruction, self.sentence, command, line, heading)
            self._options[command, line] = option
        return option

    def use_of(self, match: Match) -> str:
        """Say how a part of the instruction has been used so far, and in which sentence it is."""
        distance = self.instruction.sentence_of[match.start] - self.sentence
        return f"{' '.join(self.uses.get(match.start, ['unused'])[-2:])} {bucket(distance)}"

    def values(self) -> list[tuple[str, Value]]:
        """Return what could be copied, with its source. Of earlier pages, only what bears on the task."""
        for page in self._unread_pages:
            self._earlier_values |= dict.fromkeys(filter(self._bears_on_task, values_on_page(page)))
        self._unread_pages = []
        values = [("task", value) for value in values_in_prose(self.instruction.text)]
        values += [("page", value) for value in values_on_page(self.page)]
        values += [("earlier", value) for value in reversed(self._earlier_values)]
        return values[:_MAX_VALUES]

    def _bears_on_task(self, value: Value) -> bool:
        return any(match.length > 1 for match in self.instruction.matches(words_of(value.text)))


@lru_cache(2**12)
def bucket(number: int) -> int:
    """Round a number to fewer values, on a logarithmic scale that keeps its sign."""
    size = min(number.bit_length(), 5)
    return size if number >= 0 else -size
