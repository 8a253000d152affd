"""What a browser adds to a site: addresses, tabs, a keyboard, a mouse and a screen."""
