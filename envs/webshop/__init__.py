"""The WebShop benchmark: its pages, its search and its score."""
