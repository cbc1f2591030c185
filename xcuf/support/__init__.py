"""What the passes share: data layout, builders, symbols and runtime entry points."""
