"""The puzzle `match_payments`: which of a customer's invoices add up to each of its payments."""

from itertools import product
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ....envs.office.cells import cell_name
from ....envs.office.values import Record
from ..content import DOCUMENTS
from ..documents import Fact, add_corrected_document
from ..organisation import Organisation, require
from ..words import filled, quoted
from ..work import Listing, Work
from .partitions import subsets_with_total

_HEADER = ["Invoice", "Customer", "Amount", "Status", "Payment"]
_CENTS = range(20_000, 1_000_000)
_CREDIT_CENTS = range(1000, 15_000)
_PAYMENTS = 2


class _Size(NamedTuple):
    open_invoices: int
    paid_at_once: int
    near_misses: int
    adjusted: int
    """How many invoices have a credit note, and how many a correction."""


_SIZES = {4: _Size(11, 3, 4, 1), 5: _Size(26, 7, 12, 4)}


class _Invoice(NamedTuple):
    number: str
    customer: str
    due: int
    """In cents, after corrections and credit notes."""
    status: str


def plant_payments(rng: Random, organisation: Organisation, work: Work, difficulty: int) -> dict[str, str]:
    """Add the puzzle's records and the witness's calls. Return the words that its command needs."""
    size = _SIZES[difficulty]
    procedure = DOCUMENTS.payments
    customer, *others = shuffled(rng, organisation.ordinary["customers"])
    name = str(customer["name"])
    numbers = [f"INV-{number}" for number in shuffled(rng, range(1000, 1200))]
    candidates = [_Invoice(numbers.pop(), name, pick(rng, _CENTS), "Open") for _ in range(size.open_invoices)]
    payments = _draw_payments(candidates, size.paid_at_once)
    near_misses = []
    for _ in range(size.near_misses):
        whose, status = pick(
            rng, [(name, "Disputed"), (name, "Void"), (str(pick(rng, others)["name"]), "Open")]
        )
        near_misses.append(_Invoice(numbers.pop(), whose, pick(rng, _CENTS), status))
    invoices = sorted(candidates + near_misses)

    amounts = {invoice: invoice.due for invoice in invoices}
    notes = [["Invoice", "Amount", "Status"]]
    for index, invoice in enumerate(shuffled(rng, candidates)[: 2 * size.adjusted]):
        credit = pick(rng, _CREDIT_CENTS)
        is_approved = index < size.adjusted
        notes.append([invoice.number, _dollars(credit), "Approved" if is_approved else "Rejected"])
        if is_approved:
            amounts[invoice] += credit
    facts = []
    for invoice in shuffled(rng, candidates)[: size.adjusted]:
        true, false = amounts[invoice], amounts[invoice] + pick(rng, _CREDIT_CENTS)
        facts.append(
            Fact(
                *(
                    filled(procedure.correction, invoice=invoice.number, amount=_dollars(cents))
                    for cents in (true, false)
                )
            )
        )
        amounts[invoice] -= pick(rng, _CREDIT_CENTS)

    add_corrected_document(rng, organisation, work, procedure.name, procedure.rules, procedure.subject, facts)
    Listing(organisation, "customers", work).look_up(customer, ["email"])
    references = [f"PAY-{number}" for number in shuffled(rng, range(100, 1000))[:_PAYMENTS]]
    _add_remittances(rng, organisation, work, customer, dict(zip(references, payments, strict=True)))
    rows = [
        [invoice.number, invoice.customer, _dollars(amounts[invoice]), invoice.status] for invoice in invoices
    ]
    sheet = organisation.add_sheet("Invoices", [_HEADER, *rows])
    sheets = Listing(organisation, "sheets", work)
    sheets.look_up(organisation.add_sheet("Credit notes", [notes[0], *sorted(notes[1:])]), ["A1"])
    sheets.look_up(sheet, ["A1"])
    for reference, paid in zip(references, payments, strict=True):
        for invoice in sorted(paid):
            cell = cell_name(_HEADER.index("Payment"), invoices.index(invoice) + 1)
            sheets.write("set_cell", {"id": sheet["id"], "cell": cell, "content": reference}, sheet)
    return {"customer": quoted(name), "file": quoted(procedure.name)}


def _draw_payments(candidates: list[_Invoice], count: int) -> list[list[_Invoice]]:
    """The invoices of each payment. Raises `NoFitError` if their totals can be made in another way too."""
    payments = [candidates[start : start + count] for start in range(0, _PAYMENTS * count, count)]
    amounts = [invoice.due for invoice in candidates]
    choices = []
    for paid in payments:
        subsets = subsets_with_total(amounts, sum(invoice.due for invoice in paid))
        choices.append([subset for subset in subsets if subset.bit_count() == count])
    require(sum(not first & second for first, second in product(*choices)) == 1)
    return payments


def _add_remittances(
    rng: Random, organisation: Organisation, work: Work, customer: Record, payments: dict[str, list[_Invoice]]
) -> None:
    emails = Listing(organisation, "emails", work)
    emails.search(query="Remittance")
    for reference, paid in payments.items():
        total = _dollars(sum(invoice.due for invoice in paid))
        body = filled(DOCUMENTS.payments.remittance, total=total, reference=reference, count=str(len(paid)))
        sent = str(organisation.draw(rng, "emails", "date"))
        signed = f"{body}\n{customer['contact']}, {customer['name']}"
        emails.open(organisation.add_email(str(customer["email"]), sent, f"Remittance {reference}", signed))


def _dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
