"""The studies that show whether afield's gaps are real, and whether training on it carries over."""
