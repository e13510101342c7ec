"""Following Python source with stand-in values, and recording all that could not be followed.

Nothing here gives a status. No file imports from a later line:

    the text of a release   syntax, outline, name_index, survey, library, wording,
                            standard_deprecations
    the machine             values, outcomes, paths, circles, run,
                            changes, warning_reach, staleness (what unfollowed code may do)
    objects                 containers, attributes, outside,
                            attribute_setting, item_access, operators, warning_calls,
                            annotations, borrowed
    calls                   calls, classes, modules, generated_classes, container_methods
    the standard library    models, *_models, stand_ins.txt, stdlib_calls
    syntax                  variables, loops, expressions, postponing, definitions,
                            import_statements, statements, interpreter
    a question              readings, suppliers, deprecations, members, fetches, results,
                            uses, walk

Where a lower part needs a higher one, it calls one of `Run`'s abstract methods.
"""
