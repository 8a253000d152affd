"""Plants written rules in an organisation: documents, and the later e-mails that correct them."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ...core.rng import pick, shuffled
from ...envs.office.values import Record
from .content import DOCUMENTS
from .descriptions import Describer, Test, passing, tested_fields
from .organisation import Organisation, require
from .words import filled, quoted
from .work import Listing, Work, look_up_person

MIN_POLICY_FIELDS = 3
"""A policy has two rules and an exception, each about a field of its own."""
_SUPERSEDED_SHARE = 0.5
_QUALIFYING = range(2, 7)


class Fact(NamedTuple):
    """Something that an e-mail corrects, as a true sentence and as a false one."""

    true: str
    false: str


def add_document(organisation: Organisation, work: Work, name: str, text: str) -> None:
    """Add a file to the folder of policies, and have the witness read it."""
    folders = [folder for folder in organisation.tables["folders"] if folder["name"] == DOCUMENTS.folder]
    folder = folders[0] if folders else organisation.add("folders", name=DOCUMENTS.folder)
    require(all(file["name"] != name for file in organisation.tables["files"]))
    file = organisation.add("files", name=name, folder=folder["id"], content=text)
    Listing(organisation, "files", work).look_up(file, ["content"])


def add_corrected_document(
    rng: Random,
    organisation: Organisation,
    work: Work,
    name: str,
    text: str,
    subject: str,
    facts: Sequence[Fact],
) -> None:
    """Add a document, and e-mails from which its rule about corrections leads to the true facts.

    The document names an author, whose last word on each fact is true. Each fact also has a false e-mail:
    an earlier one of the author's, or a later one from someone else.
    """
    author, *others = shuffled(rng, organisation.colleagues)
    notice = filled(DOCUMENTS.corrections.notice, subject=subject, author=organisation.names[author])
    add_document(organisation, work, name, f"{text}\n\n{notice}")

    mails = []
    for fact in facts:
        first_day, second_day, third_day = sorted(shuffled(rng, range(-10, 0))[:3])
        mails.append((second_day, author, fact.true))
        if rng.random() < _SUPERSEDED_SHARE:
            mails.append((first_day, author, fact.false))
        else:
            mails.append((third_day, pick(rng, others), fact.false))
    emails = Listing(organisation, "emails", work)
    look_up_person(organisation, work, author)
    emails.search(query=subject)
    for day, sender, sentence in shuffled(rng, mails):
        sent = f"{organisation.day(day)} {pick(rng, range(9, 18)):02}:{pick(rng, range(60)):02}"
        opening = pick(rng, DOCUMENTS.corrections.openings)
        closing = pick(rng, DOCUMENTS.corrections.closings)
        emails.open(organisation.add_email(sender, sent, subject, f"{opening} {sentence} {closing}"))


def draw_policy(
    rng: Random, organisation: Organisation, describer: Describer, untested: Sequence[str]
) -> tuple[list[Record], str]:
    """Plant a policy under which a few records qualify. Return them, and the words for them."""
    listing = describer.listing
    require(len(set(tested_fields(organisation, listing.name)) - set(untested)) >= MIN_POLICY_FIELDS)
    first, second, allowed = describer.draw_tests(MIN_POLICY_FIELDS, untested)
    excepted = describer.draw_test(allowed.field, pick(rng, listing.ordinary))
    replaced = describer.draw_test(second.field, pick(rng, listing.ordinary))

    def qualifying(*rules: Test) -> list[Record]:
        return [record for record in passing(listing.records, rules) if not excepted.holds_for(record)]

    records = qualifying(first, second)
    require(len(records) in _QUALIFYING and records != qualifying(first, replaced))
    require(records != passing(listing.records, [first, second]))

    policy = DOCUMENTS.policy
    title = pick(rng, policy.names)
    name, exceptions = f"{title} policy", f"{title} exceptions"
    plural = f"{describer.kind.plural}{listing.scope}"
    rules = filled(
        policy.rules,
        plural=plural,
        first=describer.plural([first]),
        second=describer.plural([replaced]),
        exceptions=exceptions,
    )
    fact = Fact(*(filled(policy.correction, second=describer.plural([rule])) for rule in (second, replaced)))
    add_corrected_document(rng, organisation, listing.work, name, rules, f"{title} amendment", [fact])
    add_document(
        organisation,
        listing.work,
        exceptions,
        filled(policy.exceptions, excepted=describer.plural([excepted])),
    )
    describer.look_up_values([excepted])
    describer.find([first, second], [excepted.field])
    return records, f"{plural} that qualify under the file {quoted(name)}"
