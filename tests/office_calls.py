"""Random valid calls of any office's operations, and a user's application that has every awkward shape."""

from offices import RECORDS, office_scenario

from afield.core.rng import pick, shuffled
from afield.envs.office.calls import Call, Refusal
from afield.envs.office.layout import Layout
from afield.envs.office.rules import apply
from afield.envs.office.screen.style import draw_style
from afield.envs.office.software import built_in, with_content

TEXTS = ["Plan", "tea, with milk", 'it\'s "#1" <b>&amp;', "café 😀", "=1+2", "a\\nb"]
STORES = {
    "title": "Stores",
    "tables": {
        "parts": {
            "noun": "part",
            "title": "name",
            "fields": {
                "name": {"required": True},
                "uses": {"type": "choice", "many": True, "choices": ["Wet, cold", "Dry", "Hot"]},
                "aliases": {"many": True},
                "is_spare": {"type": "boolean"},
                "keeper": {"type": "reference", "table": "contacts"},
            },
        },
        "tickets": {
            "noun": "ticket",
            "title": "text",
            "fields": {"text": {}, "is_shut": {"type": "boolean"}},
        },
    },
    "operations": {
        "list_parts": {"kind": "search", "table": "parts", "fields": ["uses", "is_spare", "keeper"]},
        "add_part": {"kind": "create", "table": "parts"},
        "edit_part": {"kind": "update", "table": "parts"},
        "raise_ticket": {"kind": "create", "table": "tickets"},
        "get_ticket": {"kind": "get", "table": "tickets"},
        "shut_ticket": {"kind": "update", "table": "tickets", "fields": [], "sets": {"is_shut": "yes"}},
    },
}
for _operation in STORES["operations"].values():
    _operation["description"] = "Does it."
SOFTWARE = with_content(built_in(), {"applications": {"stores": STORES}})
MANY_RECORDS = RECORDS | {
    "parts": [{"id": f"{n}", "name": f"Bolt {n % 2}", "uses": ["Dry"], "keeper": "p1"} for n in range(25)],
    "tickets": [{"id": "7", "text": "Leak"}],
}


def styled_office(rng, **fields):
    layout = Layout(screen=draw_style(rng, unseen=rng.random() < 0.5), page_size=pick(rng, [1, 2, 10]))
    return office_scenario(
        software=SOFTWARE.asset, records=MANY_RECORDS, layout=layout, interface="screen", **fields
    )


def random_calls(rng, office):
    """One call of each operation in a random order, each of which the rules accept, and the final office."""
    software, calls = office.software, []
    operations = [
        (app, name) for app in software.applications for name in software.applications[app].operations
    ]
    for app, name in shuffled(rng, operations):
        for _ in range(30):
            parameters = software.parameters(app, name).items()
            given = [(key, field) for key, field in parameters if field.required or rng.random() < 0.4]
            call = Call(app, name, {key: random_value(rng, office, key, field) for key, field in given})
            try:
                office = apply(office, call).office
            except Refusal:
                continue
            calls.append(call)
            break
    return calls, office


def random_value(rng, office, key, field):
    examples = {
        "text": ["B2", "D7"] if key == "cell" else [*TEXTS, ""],
        "long_text": ["Dear all,\n\nSee below.", *TEXTS, ""],
        "integer": [1, 2, 45],
        "number": [0, 12.5],
        "boolean": [True, False],
        "date": ["2031-03-01", "2031-04-30"],
        "datetime": ["2031-03-01 09:00", "2031-04-30 17:15"],
        "email": ["a@firm.example", "buyer@firm.example"],
        "choice": field.choices,
        "reference": list(office.tables.get(field.table, ())) or ["none"],
    }[field.type]
    if key == "values":
        return [pick(rng, examples) for _ in range(6)]
    if field.many:
        return [value for value in examples if value and rng.random() < 0.5]
    return pick(rng, examples)
