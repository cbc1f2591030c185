"""The `xcuf` compiler. `driver` handles files, and `pipeline` says what happens to each source.

Only `pipeline` and what it imports need xDSL, which takes longer to load than Flang takes to
compile a small file. The other modules keep clear of it.
"""
