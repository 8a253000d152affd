"""The reasoners that call a language model."""
