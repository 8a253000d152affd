"""Turns WebShop's files into a catalogue and its goals: in memory, or once for all on disk."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import input_errors
from ...envs.asset import Asset
from ...envs.scenario import digest
from ...envs.webshop.catalogue import asset_of, asset_of_indexed
from ...envs.webshop.disk_catalogue import cache_folder, has_catalogue, work_folder, write_catalogue
from ...envs.webshop.disk_tables import Records, RecordWriter
from ...envs.webshop.product import Product
from .data_files import DataFiles, GoalTemplate, read_products
from .goal_list import GoalList, GoalListBuilder

MAX_GOALS_IN_MEMORY = 2_000_000
MAX_GOALS_ON_DISK = 100_000_000
_CATALOGUE_HASH = "catalogue.txt"
"""The file, in a folder of goals, that names their catalogue."""


class Shop(NamedTuple):
    """A catalogue and its goals."""

    asset: Asset
    templates: Sequence[GoalTemplate]
    goal_list: GoalList
    folder: Path | None
    """Where the goals are kept, if they are on disk."""


def shop_in_memory(files: DataFiles, product_count: int | None) -> Shop:
    """Read the first `product_count` products in some files, or all of them."""
    products = []
    templates = []
    goals = GoalListBuilder(files.products, MAX_GOALS_IN_MEMORY)
    for product, own_templates in read_products(files, product_count):
        products.append(product)
        templates += own_templates
        for template in own_templates:
            goals.add(template, product)
    return Shop(asset_of(products), templates, goals.build(templates), folder=None)


def shop_on_disk(files: DataFiles, product_count: int | None, versions: object) -> Shop:
    """Open the index of some files, which is first made if the cache has none for these `versions` of them.

    If several processes ask at once, one makes the index and the others wait for it.
    """
    roles = [file is not None for file in files]
    folder = cache_folder() / f"goals-{digest(ascii((versions, roles, product_count)))}"
    if not _is_indexed(folder):
        with input_errors(""), work_folder("goals") as work:
            if not _is_indexed(folder):
                print(f"Indexing {files.products} into {folder.parent}, once.", file=sys.stderr)
                _write_index(files, product_count, work)
                if not folder.exists():  # It does exist if only the catalogue had been deleted.
                    work.rename(folder)
    asset = asset_of_indexed((folder / _CATALOGUE_HASH).read_text())
    return Shop(asset, _stored_templates(folder), GoalList.mapped(folder), folder)


def _is_indexed(folder: Path) -> bool:
    pointer = folder / _CATALOGUE_HASH
    return pointer.exists() and has_catalogue(pointer.read_text())


def _write_index(files: DataFiles, product_count: int | None, folder: Path) -> None:
    """Index the products, and write their goals into a folder."""
    goals = GoalListBuilder(files.products, MAX_GOALS_ON_DISK)

    def products(template_writer: RecordWriter) -> Iterator[Product]:
        for product, templates in read_products(files, product_count):
            for template in templates:
                template_writer.write(template)
                goals.add(template, product)
            yield product

    with RecordWriter(folder / "templates") as writer:
        catalogue_hash = write_catalogue(products(writer))
    goals.build(_stored_templates(folder)).save(folder)
    (folder / _CATALOGUE_HASH).write_text(catalogue_hash)


def _stored_templates(folder: Path) -> Records[GoalTemplate]:
    return Records(folder / "templates", _template_from_json)


def _template_from_json(fields: list[Any]) -> GoalTemplate:
    product, instruction, attributes, written_options = fields
    if written_options is not None:
        written_options = tuple(written_options)
    return GoalTemplate(product, instruction, tuple(attributes), written_options)
