"""The puzzle `match_payments`: which of a customer's invoices add up to both totals of its payment."""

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

_HEADER = ["Invoice", "Customer", "Goods", "Freight", "Status", "Payment"]
_GOODS_CENTS = range(20_000, 1_000_000)
_FREIGHT_CENTS = range(1500, 60_000)
_CREDIT_CENTS = range(1000, 15_000)


class _Size(NamedTuple):
    open_invoices: int
    paid: range
    near_misses: int
    adjusted: int
    """How many invoices have a credit note, and how many a correction."""


_SIZES = {4: _Size(11, range(3, 6), 4, 1), 5: _Size(36, range(15, 21), 8, 3)}


class _Invoice(NamedTuple):
    number: str
    customer: str
    goods: int
    """In cents, after corrections and credit notes."""
    freight: int
    status: str


def plant_payments(rng: Random, organisation: Organisation, work: Work, difficulty: int) -> dict[str, str]:
    """Add the puzzle's records and the witness's calls. Return the words that its command needs."""
    size = _SIZES[difficulty]
    procedure = DOCUMENTS.payments
    customer, *others = shuffled(rng, organisation.ordinary["customers"])
    name = str(customer["name"])
    numbers = [f"INV-{number}" for number in shuffled(rng, range(1000, 1200))]

    def draw_invoice(whose: str, status: str) -> _Invoice:
        return _Invoice(numbers.pop(), whose, pick(rng, _GOODS_CENTS), pick(rng, _FREIGHT_CENTS), status)

    candidates = [draw_invoice(name, "Open") for _ in range(size.open_invoices)]
    paid = candidates[: pick(rng, size.paid)]
    _require_one_answer(candidates, paid)
    near_misses = []
    for _ in range(size.near_misses):
        whose, status = pick(
            rng, [(name, "Disputed"), (name, "Void"), (str(pick(rng, others)["name"]), "Open")]
        )
        near_misses.append(draw_invoice(whose, status))
    invoices = sorted(candidates + near_misses)

    listed_goods = {invoice: invoice.goods for invoice in invoices}
    notes = []
    for index, invoice in enumerate(shuffled(rng, candidates)[: 2 * size.adjusted]):
        credit = pick(rng, _CREDIT_CENTS)
        is_approved = index < size.adjusted
        notes.append([invoice.number, _dollars(credit), "Approved" if is_approved else "Rejected"])
        if is_approved:
            listed_goods[invoice] += credit
    facts = []
    for invoice in shuffled(rng, candidates)[: size.adjusted]:
        true, false = listed_goods[invoice], listed_goods[invoice] + pick(rng, _CREDIT_CENTS)
        facts.append(Fact(_correction(invoice, true), _correction(invoice, false)))
        listed_goods[invoice] -= pick(rng, _CREDIT_CENTS)

    add_corrected_document(rng, organisation, work, procedure.name, procedure.rules, procedure.subject, facts)
    Listing(organisation, "customers", work).look_up(customer, ["email"])
    reference = f"PAY-{pick(rng, range(100, 1000))}"
    _add_remittance(rng, organisation, work, customer, reference, paid)
    rows = [
        [one.number, one.customer, _dollars(listed_goods[one]), _dollars(one.freight), one.status]
        for one in invoices
    ]
    sheet = organisation.add_sheet("Invoices", [_HEADER, *rows])
    credit_notes = organisation.add_sheet("Credit notes", [["Invoice", "Amount", "Status"], *sorted(notes)])
    sheets = Listing(organisation, "sheets", work)
    sheets.look_up(credit_notes, ["A1"])
    sheets.look_up(sheet, ["A1"])
    for invoice in sorted(paid):
        cell = cell_name(_HEADER.index("Payment"), invoices.index(invoice) + 1)
        sheets.write("set_cell", {"id": sheet["id"], "cell": cell, "content": reference}, sheet)
    return {"customer": quoted(name), "file": quoted(procedure.name)}


def _require_one_answer(candidates: list[_Invoice], paid: list[_Invoice]) -> None:
    """Raise `NoFitError` if another set of the invoices, of any size, has the same two totals."""
    # No sum of freight reaches this, so one number holds both totals.
    scale = sum(invoice.freight for invoice in candidates) + 1
    amounts = {invoice: invoice.goods * scale + invoice.freight for invoice in candidates}
    total = sum(amounts[invoice] for invoice in paid)
    require(len(subsets_with_total(list(amounts.values()), total)) == 1)


def _add_remittance(
    rng: Random,
    organisation: Organisation,
    work: Work,
    customer: Record,
    reference: str,
    paid: list[_Invoice],
) -> None:
    goods = _dollars(sum(invoice.goods for invoice in paid))
    freight = _dollars(sum(invoice.freight for invoice in paid))
    body = filled(DOCUMENTS.payments.remittance, goods=goods, freight=freight, reference=reference)
    sent = str(organisation.draw(rng, "emails", "date"))
    signed = f"{body}\n{customer['contact']}, {customer['name']}"
    emails = Listing(organisation, "emails", work)
    emails.search(query="Remittance")
    emails.open(organisation.add_email(str(customer["email"]), sent, f"Remittance {reference}", signed))


def _correction(invoice: _Invoice, goods: int) -> str:
    return filled(DOCUMENTS.payments.correction, invoice=invoice.number, amount=_dollars(goods))


def _dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
