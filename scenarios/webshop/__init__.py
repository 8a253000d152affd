"""Reads WebShop's product files, and makes WebShop's goals from them."""
