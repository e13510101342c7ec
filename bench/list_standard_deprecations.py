"""Renew the lists of what the standard library deprecates, drops or adds, from typeshed's stubs.

python bench/list_standard_deprecations.py
"""

import ast
import re
from collections import defaultdict
from types import SimpleNamespace

from kronos_council.evidence.python_versions import STUBS
from kronos_council.evidence.reading.modules import PYTHONS, SAFE
from kronos_council.evidence.reading.standard_deprecations import LIST, MEMBERS
from kronos_council.evidence.reading.syntax import bound_names, last_name
from kronos_council.evidence.releases import Releases

FOLDER = "typeshed_client/typeshed/"
MINORS = (*PYTHONS, PYTHONS[-1] + 1)  # what the next one drops is already deprecated


def holds(test, minor):
    """The truths that a stub's condition has on some platform."""
    code = compile(ast.Expression(test), "", "eval")
    systems = (
        SimpleNamespace(version_info=(3, minor, 99), platform=platform)
        for platform in ("linux", "darwin", "win32")
    )
    return {bool(eval(code, {"sys": system})) for system in systems}


def declared(body, minor, owner=""):
    """Each declaration's name, and whether it is marked."""
    for node in body:
        if isinstance(node, ast.If):
            for truth in holds(node.test, minor):
                yield from declared(node.body if truth else node.orelse, minor, owner)
        elif hasattr(node, "decorator_list"):
            marks = (ast.unparse(d) for d in node.decorator_list if last_name(d) == "deprecated")
            yield owner + node.name, any("soft" not in mark.lower() for mark in marks)
            if isinstance(node, ast.ClassDef) and not owner:
                yield from declared(node.body, minor, f"{node.name}.")
        else:
            yield from ((owner + name, False) for name in bound_names(node))


def doubtful(tree):
    """Each name of a module, and whether it is marked in every form or is later dropped."""
    marks = defaultdict(lambda: defaultdict(list))
    for minor in MINORS:
        for name, is_marked in declared(tree.body, minor):
            marks[name][minor].append(is_marked)
    for name, by_minor in marks.items():
        is_dropped = MINORS[-1] not in by_minor and "." not in name
        yield name, is_dropped or any(all(by_minor.get(minor, [False])) for minor in PYTHONS)


def varying(tree):
    """The members that a class has in only some of the Pythons that have the class."""
    names = [{name for name, _ in declared(tree.body, minor)} for minor in MINORS]
    for member in set().union(*names):
        owner, dot, _ = member.partition(".")
        if dot and any(owner in known and member not in known for known in names):
            yield member


def main():
    stubs = Releases().open(STUBS)
    ends = re.findall(r"(?m)^([\w.]+): 3\.\d+-3\.(\d+)", stubs.read(f"{FOLDER}VERSIONS"))
    dropped = {module for module, last in ends if int(last) < MINORS[-1]}
    lines = {module for module, last in ends if int(last) in PYTHONS}
    methods, members = defaultdict(set), set()
    for file in (f for f in stubs.files if f.startswith(FOLDER) and f.endswith(".pyi")):
        module = re.sub(r"(/__init__)?\.pyi$", "", file.removeprefix(FOLDER)).replace("/", ".")
        top = module.partition(".")[0]
        if top.lstrip("_") in {name.partition(".")[0] for name in SAFE}:
            members.update(varying(ast.parse(stubs.read(file))))
        if module in dropped or top in dropped or re.match(r"_|\w+_extensions", top):
            continue
        for name, is_doubtful in doubtful(ast.parse(stubs.read(file))):
            if "." in name:
                methods[name.partition(".")[2]].add(is_doubtful)
            if is_doubtful and not re.search(r"\b_", name):
                lines.add(f"{top}.{name}")
    lines |= {f".{name}" for name, found in methods.items() if found == {True} and name[1:]}
    heading = f"# Made by bench/list_standard_deprecations.py from {STUBS} {stubs.version}.\n"
    MEMBERS.write_text(heading + "\n".join(sorted(members)) + "\n")
    LIST.write_text(
        heading + "\n".join(sorted(line for line in lines if not re.match(r"\.?_", line))) + "\n"
    )


if __name__ == "__main__":
    main()
