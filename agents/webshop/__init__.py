"""WebShop's planning agent and its expert."""
