"""MLIR's text: parser, printer, verifier, locations and diagnostics.

Everything that reaches into xDSL's private names lives in this package.
"""
