"""Says in words what a numbered action of the tensor view does. tensor_kernels.py numbers them."""

from .arrays import MAX_PHRASES, SiteArrays
from .language import BOX_ROLES
from .scenario import WebScenario
from .tensor_kernels import ASK, BACK, FIRST_FILL, FIRST_SAY
from .text import DONE, QUESTION, text_view_of


def action_name(scenario: WebScenario, arrays: SiteArrays, action: int) -> str:
    """Return the text command for an action in a batch of one, or "" if the page has nothing that it fits."""
    view = text_view_of(scenario)
    elements = view.reader.page(arrays).elements
    if action < FIRST_SAY:
        return elements[action].command if action < len(elements) else ""
    if action < FIRST_FILL:
        position = action - FIRST_SAY
        value = elements[position].value if position < len(elements) else ""
        return f"send_msg_to_user({value!r})" if value else ""
    if action < BACK:
        box, phrase = divmod(action - FIRST_FILL, MAX_PHRASES)
        boxes = [element for element in elements if element.role in BOX_ROLES]
        phrases = view.phrases(arrays)
        if box < len(boxes) and phrase < len(phrases):
            return f"fill('{boxes[box].id}', {phrases[phrase]!r})"
        return ""
    return {BACK: "go_back()", ASK: QUESTION}.get(action, DONE)
