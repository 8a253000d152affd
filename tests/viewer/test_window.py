import pygame
import pytest
from episodes import WORLDS, recorded, solved

from afield.viewer.interactive_episode import InteractiveEpisode
from afield.viewer.window import Window, has_display
from support import FLAT_PLAN, flat, refused

ENTER = pygame.K_RETURN


@pytest.fixture(autouse=True)
def screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield
    pygame.display.quit()


def played(episode, *inputs):
    """Through SDL's own queue: a string is typed, a number is a key, and a pair is a click."""
    window = Window(episode)
    for one in inputs:
        if isinstance(one, str):
            events = [pygame.Event(pygame.TEXTINPUT, text=one)]
        elif isinstance(one, tuple):
            events = [pygame.Event(pygame.MOUSEBUTTONDOWN, pos=one, button=1)]
        else:
            events = [pygame.Event(pygame.KEYDOWN, key=one, mod=pygame.KMOD_CTRL * (one == pygame.K_z))]
        assert all(map(pygame.event.post, events))
    pygame.event.post(pygame.Event(pygame.QUIT))
    assert window.run() is False
    return [turn.action for turn in episode.session.trace().steps]


def on(episode, words):
    """Where a thing is in the window, whose picture is centred in its left 860 by 760 pixels."""
    height, width, _ = episode.state.draw().shape
    scale = min(1, 860 / width, 760 / height)
    targets = episode.state.packed.world.targets(episode.scenario, episode.state.arrays)
    x, y = next(pygame.Rect(*box).center for name, box in targets if name == words)
    return int(430 + (x - width / 2) * scale), int(380 + (y - height / 2) * scale)


@pytest.mark.parametrize("world", WORLDS)
def test_hints_win_in_every_world(world):
    scenario, plan = solved(world)
    played(episode := InteractiveEpisode(scenario), *[pygame.K_F1, ENTER] * len(plan))
    assert episode.status.startswith("Won")


def test_arrow_keys_steer_and_a_fatal_step_can_be_undone():
    episode, up = InteractiveEpisode(solved("navigation")[0]), pygame.K_UP
    played(episode, up, pygame.K_RIGHT, up, up)
    assert episode.status.startswith("Lost after 3")
    assert played(episode, pygame.K_z, pygame.K_LEFT, up, up)[1:3] == ["turn right", "turn left"]
    assert episode.status.startswith("Won")


def test_commands_are_typed_completed_and_chosen():
    typing = [
        "go to fridge 12",
        pygame.K_BACKSPACE,
        ENTER,
        "open",
        pygame.K_TAB,
        ENTER,
        "take",
        pygame.K_DOWN,
        ENTER,
    ]
    assert played(InteractiveEpisode(flat()), *typing, "\0😀" * 99, pygame.K_ESCAPE) == FLAT_PLAN[:3]


@pytest.mark.parametrize(
    ("world", "words", "then", "command"),
    [
        ("household", "cabinet 2", [], "go to cabinet 2"),
        ("household", "door 1", [], "go to door 1"),
        ("navigation", "green goal", [], "go to the green goal"),
        ("web", "('6'", [], "click('6')"),
        ("webshop", "search[", ["socks]", ENTER], "search[socks]"),
    ],
)
def test_a_click_on_the_picture_acts_on_what_is_there(world, words, then, command):
    episode = InteractiveEpisode(solved(world)[0])
    assert played(episode, on(episode, words), *then) == [command]


def test_a_click_on_a_listed_command_gives_it():
    assert played(InteractiveEpisode(solved("pddl")[0]), (900, 140)) == ["(flip l0)"]


def test_play_starts_at_any_step_of_a_trace_and_undo_goes_back_into_it():
    trace = recorded(flat(), FLAT_PLAN)
    assert played(InteractiveEpisode.resumed(trace, 4), pygame.K_z, "look", ENTER) == [*FLAT_PLAN[:3], "look"]
    episode = InteractiveEpisode.resumed(recorded(solved("navigation")[0], [2, 1], view="tensor"), 2)
    assert "You face south" in episode.session.observation
    with refused("cannot be recorded"):
        episode.session.trace()
    episode.enter("undo")
    assert played(episode, pygame.K_z, "turn left", ENTER) == ["turn left"]


def test_a_driver_with_no_screen_is_no_display():
    assert not has_display()
