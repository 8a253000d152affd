import pytest
from pydantic import BaseModel

from afield.scenarios.content import ContentError, ContentFile
from support import refused

TEXT = """world = "Web"

[shelves.top]
holds = [
  "jam",
  7,
]

# A comment.
[shelves.bottom]
width = 3
"""


class Shelf(BaseModel):
    holds: list[str]


class Pantry(BaseModel):
    shelves: dict[str, Shelf]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT, "pantry.toml:4: shelves.top.holds.1: Input should be a valid string"),
        (TEXT.replace("7", '"tea"'), "pantry.toml:10: shelves.bottom.holds: Field required"),
        (TEXT.replace("Web", "household"), "pantry.toml:1: world: this is content for the household world"),
        (TEXT.replace("3", "three"), "pantry.toml: .*line 11"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    file = ContentFile(name="pantry.toml", text=text)
    with refused(message):
        table = file.table("web")
        with file.mistakes():
            Pantry.model_validate(table)


def test_a_generators_own_check_is_named_with_its_line():
    file = ContentFile(name="pantry.toml", text=TEXT)
    with refused("pantry.toml:11: shelves.bottom.width: too wide"), file.mistakes():
        raise ContentError(["shelves", "bottom", "width"], "too wide")
