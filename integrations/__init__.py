"""Thin adapters to other tools' interfaces, and afield's server. Most need an optional extra installed."""
