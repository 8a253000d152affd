"""Where scenarios come from: generators, splits, files and importers."""
