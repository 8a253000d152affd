import asyncio
import gc
import weakref
from threading import Event

import pytest

import afield
from afield.integrations import api_messages as messages
from afield.integrations import api_sessions as sessions
from afield.integrations.api_messages import Act, Create, HttpError, InSession, Restore
from afield.scenarios.content import ContentFile
from servers import needs
from support import ROOT, flat


def table(expire=60, withheld=lambda _: False):
    return sessions.ApiSessions([flat()], withheld, expire)


def begin(held):
    return held.create(Create(scenario=0))["session"]


def test_a_session_expires_once_it_has_been_left_unused(monkeypatch):
    monkeypatch.setattr(sessions, "monotonic", lambda: now)
    now, held = 0, table(expire=60)
    used, idle = begin(held), begin(held)
    now = 50
    held.step(Act(session=used, action="look"))
    now = 100
    held.step(Act(session=used, action="look"))
    with pytest.raises(HttpError, match="expired"):
        held.step(Act(session=idle, action="look"))
    assert held.status()["sessions"] == 1


def test_a_full_server_refuses_until_a_session_is_closed_which_frees_it(monkeypatch):
    monkeypatch.setattr(messages, "MAX_SESSIONS", 2)
    first, _ = begin(held := table()), begin(held)
    with pytest.raises(HttpError, match="limit of 2 sessions"):
        begin(held)
    env = weakref.ref(held._open[first].session.env)
    held.close(InSession(session=first))
    gc.collect()
    assert env() is None and begin(held)


def test_snapshots_are_limited_in_bytes_too(monkeypatch):
    monkeypatch.setattr(messages, "MAX_SNAPSHOT_BYTES", 1)
    session = begin(held := table())
    old, new = (held.snapshot(InSession(session=session)) for _ in range(2))
    assert held.restore(Restore(**new))["session"] == session
    with pytest.raises(HttpError, match="no such snapshot"):
        held.restore(Restore(**old))


@pytest.mark.parametrize("as_list", [False, True])
def test_a_clients_content_is_refused_and_its_file_is_not_read(monkeypatch, as_list):
    path = "examples/bank.toml"
    read_paths = []
    read = ContentFile.read
    monkeypatch.setattr(ContentFile, "read", lambda given: read_paths.append(given) or read(given))
    monkeypatch.chdir(ROOT)
    content = [path] if as_list else path

    with pytest.raises(afield.InputError, match="content must be the server's own"):
        table().create(Create(world="web", parameters={"content": content}))
    assert read_paths == []

    afield.generate("web", content=path)  # The same file is read when its owner asks.
    assert path in read_paths


def test_steps_are_answered_while_any_number_of_starts_hang():
    needs("test", "fastapi", "httpx")
    import httpx

    from afield.integrations.server import create_app

    entered, free = Event(), Event()

    def hang(_):
        entered.set()
        return not free.wait(60)

    async def main():
        free.set()
        busy, other = begin(held := table(withheld=hang)), begin(held)
        free.clear()
        entered.clear()
        transport = httpx.ASGITransport(create_app(None, held, None))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost/v1/") as client:
            slow = [asyncio.create_task(client.post("reset", json={"session": busy}))]
            await asyncio.to_thread(entered.wait, 60)
            slow += [asyncio.create_task(client.post("create", json={"scenario": 0})) for _ in range(50)]
            await asyncio.sleep(0.1)
            steps = [
                await client.post("step", json={"session": name, "action": "look"}) for name in (other, busy)
            ]
            assert [step.status_code for step in steps] == [200, 409] and not any(
                task.done() for task in slow
            )
            free.set()
            assert {reply.status_code for reply in await asyncio.gather(*slow)} == {200}

    asyncio.run(main())
