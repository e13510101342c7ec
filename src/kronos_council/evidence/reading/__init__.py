"""Following Python source with stand-in values, and recording all that could not be followed.

Nothing here gives a status. Each file imports only from those before it:

    syntax, outline, name_index, library    the text of a release
    values, run                             what code works on, and the paths that it takes
    containers, staleness, attributes, operators, warning_calls, calls, classes, generated_classes,
    annotations, modules, stdlib_calls, expressions, statements, interpreter    Python's semantics
    suppliers, members, uses                from a chain to a `Reading`
"""
