"""The text and facts views of a scenario with a `Request`. The rules make a move, and a `Judge` scores it."""

from ...core.jit import Array
from .arrays import Homes, Verb
from .facts import FactsView, visible_facts
from .judge import Judge
from .pddl import fact_text
from .sight import instruction_so_far
from .text import TextView


class RequestTextView(TextView):
    """The text view, which also tells of damage and of the user's revision."""

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        """Carry out any string. Return the reply, and why the command did nothing (or "")."""
        earlier_revision = Judge(self.scenario, self.places, arrays).revision()
        move, why = self.move_for(command, arrays, admissible)
        reply = self.play(arrays, status, command, move, why)
        judge = Judge(self.scenario, self.places, arrays)
        judge.write_status(status)
        if judge.damage():
            reply += self.wording.replies["damage"].format(damage=judge.damage())
        elif judge.revision() and (not earlier_revision or move[0] == Verb.ASK):
            reply += self.wording.replies["revision"].format(revision=judge.revision())
        return reply, why


class RequestFactsView(FactsView):
    """The facts view. A PDDL goal would give the answers away, so all that is in words comes as comments."""

    def opening(self, arrays: Homes) -> str:
        """Return the facts in sight, and then the labels and notes in sight, and what the user has said."""
        sight = self.sight(arrays)
        labels = self.scenario.labels
        comments = [f"{item.name}: {labels[item.name]}" for item in sight.items if item.name in labels]
        comments += [f"note: {note}" for note in sight.notes]
        comments.append(f"task: {instruction_so_far(self.scenario, arrays)}")
        revision = Judge(self.scenario, self.places, arrays).revision()
        if revision:
            comments.append(f"user: {revision}")
        lines = [fact_text(fact) for fact in dict.fromkeys(visible_facts(sight))]
        lines += [f"; {' '.join(comment.split())}" for comment in comments]
        return "\n".join(lines)

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why the action did nothing (or "")."""
        outcome = super().step(arrays, status, command, admissible)
        Judge(self.scenario, self.places, arrays).write_status(status)
        return outcome
