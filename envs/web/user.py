"""What the simulated user says: an answer to a question, or a change to the request."""

from ...core.questions import is_about
from .arrays import Asked, Register, SiteArrays
from .phrases import QUOTED
from .scenario import WebScenario

QUESTION = "ask('Which do you mean?')"
NOTHING_TO_ADD = "I have nothing to add."
_ASKED, _ANSWERED = Register.ASKED.value, Asked.ANSWERED.value


def question_about(phrase: str) -> str:
    """The command that asks what the user means by a phrase of the instruction."""
    question = f'Which "{phrase}" do you mean?'
    return f"ask({question!r})"


def questions(scenario: WebScenario) -> list[str]:
    """The questions that are listed as admissible. They do not show whether anything is in doubt."""
    if scenario.subjects is None or not scenario.given_phrases:
        return [QUESTION]
    return [question_about(phrase) for phrase in scenario.given_phrases]


def known_phrases(scenario: WebScenario, arrays: SiteArrays) -> list[str]:
    """The phrases that the user has said so far."""
    phrases = scenario.phrases if is_answered(arrays) else scenario.given_phrases
    if revision(scenario, arrays):
        return [*phrases, *QUOTED.findall(scenario.revision)]
    return phrases


def is_answered(arrays: SiteArrays) -> bool:
    """Whether the user has given the clarification, if there is one."""
    return bool(arrays.memory.item(_ASKED) == _ANSWERED)


def misses(scenario: WebScenario, question: str) -> bool:
    """Whether something is in doubt, and a question is about something else."""
    return bool(scenario.subjects and not is_about(question, scenario.subjects))


def reply_to(scenario: WebScenario, has_missed: bool) -> str:
    """The reply to a question. One that `misses` gets the same reply as when nothing is in doubt."""
    if has_missed or not scenario.clarification:
        return f"The user says: {NOTHING_TO_ADD}"
    return f"The user says: {scenario.clarification}"


def revision(scenario: WebScenario, arrays: SiteArrays) -> str:
    """The user's change to the request, which is due once any record has changed, or ""."""
    if not scenario.revision:
        return ""
    schema = scenario.memory_schema
    first_tables = scenario.first_values[schema.first_column - schema.first_lasting :]
    if arrays.memory[0, schema.first_column : schema.size].tolist() == first_tables:
        return ""
    return f"The user says: {scenario.revision}"


def said_so_far(scenario: WebScenario, arrays: SiteArrays) -> str:
    """All that the user has added to the instruction, for a view that shows it beside every page."""
    remarks = [revision(scenario, arrays)]
    if arrays.memory.item(_ASKED):
        remarks.insert(0, reply_to(scenario, has_missed=not is_answered(arrays)))
    return " ".join(filter(None, remarks))
