"""Rewriting syntax that is newer than the running Python, with every line keeping its number."""

import tree_sitter_python
from tree_sitter import Language, Parser, Query, QueryCursor

_PYTHON = Language(tree_sitter_python.language())
_NEWER = Query(
    _PYTHON,
    """
    (function_definition type_parameters: (_) @parameters)
    (class_definition type_parameters: (_) @parameters)
    (type_alias_statement) @alias
    (string (interpolation)) @template
    (except_clause value: (_) . "," @comma)
    """,
)


def as_older_python(text: str) -> str:
    data = text.encode()
    captures = QueryCursor(_NEWER).captures(Parser(_PYTHON).parse(data).root_node)
    found = [(node, kind) for kind, nodes in captures.items() for node in nodes]
    pieces, position = [], 0
    for node, kind in sorted(found, key=lambda pair: (pair[0].start_byte, -pair[0].end_byte)):
        if node.start_byte < position:
            continue
        old = data[node.start_byte : node.end_byte]
        if kind == "alias":
            new = old[4:].split(b"=")[0].split(b"[")[0].strip() + b" = ..."
        elif kind == "template":
            words = (
                data[part.start_byte : part.end_byte] if part.type == "string_content" else b"{_}"
                for part in node.children[1:-1]
            )
            new = b'f"' + b"".join(words).translate(bytes.maketrans(b'"\\\n', b"'  ")) + b'"'
        else:
            new = b" and " if kind == "comma" else b""
        pieces += [data[position : node.start_byte], b"\\\n" * old.count(b"\n"), new]
        position = node.end_byte
    return b"".join([*pieces, data[position:]]).decode(errors="replace")
