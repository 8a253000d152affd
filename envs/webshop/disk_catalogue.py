"""Writes a catalogue that is too large for memory into afield's cache, under a hash of its products."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...core.errors import InputError, path_of
from .disk_tables import Records, RecordWriter
from .lookups import LookupsBuilder
from .product import Product
from .search_index import SearchIndex

CACHE_VARIABLE = "AFIELD_CACHE"
_DEFAULT_CACHE = "~/.cache/afield"
_LAYOUT = "webshop-1"
"""The subfolder of the cache. Change the number when its files, or the way that they are made, change."""


def cache_folder() -> Path:
    """The folder that holds indexed catalogues and their goals."""
    return path_of(os.environ.get(CACHE_VARIABLE) or _DEFAULT_CACHE).absolute() / _LAYOUT


@contextmanager
def work_folder(name: str) -> Iterator[Path]:
    """Give an empty folder in the cache, to fill and then rename. It is deleted if it is not renamed.

    One process at a time has the folder of a name, and the others wait.
    """
    folder = cache_folder() / f".{name}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        shutil.rmtree(folder, ignore_errors=True)  # A process that was killed leaves its work behind.
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def write_catalogue(products: Iterable[Product]) -> str:
    """Index some products, unless the cache has the same ones already, and return their hash."""
    with work_folder("catalogue") as work:
        builder = LookupsBuilder()
        content = hashlib.sha256()
        with RecordWriter(work / "products") as writer:
            for product in products:
                builder.add(product)
                content.update(writer.write(product.model_dump(exclude_defaults=True)))
        content_hash = content.hexdigest()[:32]
        if not has_catalogue(content_hash):
            lookups = builder.build()
            lookups.save(work)
            documents = (product.document for product in stored_products(work))
            SearchIndex.of_documents(documents, list(lookups.numbers)).save(work)
            work.rename(_folder(content_hash))
    return content_hash


def has_catalogue(content_hash: str) -> bool:
    """Whether the cache has the products with this hash."""
    return _folder(content_hash).exists()


def find_catalogue(content_hash: str) -> Path:
    """The folder of the products with this hash. Raises `InputError` if the cache has none."""
    if not has_catalogue(content_hash):
        raise InputError(
            f"its products were indexed on disk, and {_folder(content_hash)} does not exist; "
            f"load WebShop's files again with the same settings, or set {CACHE_VARIABLE}"
        )
    return _folder(content_hash)


def stored_products(folder: Path) -> Records[Product]:
    """The products in a catalogue's folder."""
    return Records(folder / "products", Product.model_validate)


def _folder(content_hash: str) -> Path:
    return cache_folder() / f"catalogue-{content_hash}"
