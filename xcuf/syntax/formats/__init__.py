"""MLIR's declarative assembly formats: their grammar, their elements, and running them."""
