"""The debugger: a page that shows one run, or two side by side, step by step.

It comes as a file with nothing to fetch (`offline.py`), or from a server that draws episodes on demand
(`server.py`). Both use the page in `page.py`, and give it the data of `entries.py`, `records.py` and
`pictures.py`.
"""
