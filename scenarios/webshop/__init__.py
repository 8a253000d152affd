"""WebShop's product files, and the goals that it makes of them."""
