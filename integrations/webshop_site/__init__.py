"""WebShop's own site: its addresses and its HTML, for browsers and for the clients that scrape it."""
