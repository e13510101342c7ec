"""What a source archive's build would do, told from its settings without running them.

A build is taken to make modules of its own unless all that it uses is known to only copy files.
"""

import ast
import re
import tomllib
import warnings
from collections.abc import Callable

_BACKENDS = re.compile(
    r"(setuptools\.build_meta|flit_core\.buildapi|hatchling\.build|uv_build"
    r"|poetry(\.core)?\.masonry\.api)(:.*)?"
)
_BUILD_TOOLS = re.compile(
    r"(?i)(setuptools|wheel|flit.core|hatchling|uv.build|poetry(.core)?)(?![\w.-])"
)
_HARMLESS_IMPORTS = re.compile(
    r"__future__|ast|codecs|collections|email|glob|io|os(\.path)?|pathlib|platform|re|sys|textwrap"
    r"|typing|warnings|pkg_resources|ez_setup|distribute_setup|pytest|unittest"
    r"|setuptools(\.command\.test)?|distutils\.(core|version)"
)
_PLAIN_ARGUMENTS = re.compile(
    r"name|version|(author|maintainer)(_email)?|(long_)?description(_content_type)?|license\w*"
    r"|(download_)?url|project_urls|keywords|classifiers|platforms|packages|py_modules|package_dir"
    r"|\w*package_data|data_files|scripts|entry_points|zip_safe|test_suite|provides|obsoletes"
    r"|(install_|python_)?requires|(extras|tests)_require|dependency_links|namespace_packages"
    r"|cmdclass"
)
_MAKES_FILES = re.compile(
    r"write\w*|system|popen|spawn\w*|exec[lv]\w*|rename|(sym|hard)?link\w*|touch|file|__import__"
    r"|[wax][bt+]*|(build|install|develop|egg_info|bdist)(_(py|ext|lib|clib|wheel))?"
)
_BUILDS_MORE = re.compile(
    r"cmdclass|ext[-_]modules|setup_requires|hooks|force-include|\.sources|(?m:^(build|sources) *=)"
    r"|poetry\.build|package[-_]dir(?! *=\s*(\{ *\"\" *)?= *\"?\w+\"? *\}?\s*\n[^ \t])"
)


def rewrites_source(read: Callable[[str], str]) -> bool:
    return bool(re.search(r"use_2to3\W{0,6}True|build_py_2to3", read("setup.py")))


def only_copies(read: Callable[[str], str], own_modules: set[str]) -> bool:
    """`read` gives the text of a file at the top of the project, or "" if there is none."""
    try:
        system = tomllib.loads(read("pyproject.toml")).get("build-system", {})
        with warnings.catch_warnings(action="ignore"):
            script = ast.parse(read("setup.py"))
        return bool(
            _BACKENDS.fullmatch(system.get("build-backend", "setuptools.build_meta"))
            and all(map(_BUILD_TOOLS.match, system.get("requires", ())))
            and not _BUILDS_MORE.search(f"{read('pyproject.toml')}\n{read('setup.cfg')}\n[")
            and all(_is_harmless(node, own_modules) for node in ast.walk(script))
        )
    except (ValueError, TypeError, AttributeError, SyntaxError, RecursionError, MemoryError):
        return False


def _is_harmless(node: ast.AST, own_modules: set[str]) -> bool:
    match node:
        case ast.Import(names=names):
            return all(_is_harmless_import(alias.name, own_modules) for alias in names)
        case ast.ImportFrom(module=str(module), names=names):
            return _is_harmless_import(module, own_modules) and not any(
                _MAKES_FILES.fullmatch(alias.name) or (alias.name == "setup" and alias.asname)
                for alias in names
            )
        case ast.Call(func=ast.Name(id="setup") | ast.Attribute(attr="setup"), keywords=keywords):
            return all(map(_is_plain, keywords))
        case ast.Attribute(attr=word) | ast.keyword(arg=str(word)) | ast.Constant(value=str(word)):
            return not _MAKES_FILES.fullmatch(word)
    return True


def _is_harmless_import(module: str, own_modules: set[str]) -> bool:
    """Scripts import their own package for its version."""
    return bool(_HARMLESS_IMPORTS.fullmatch(module)) or module.partition(".")[0] in own_modules


def _is_plain(argument: ast.keyword) -> bool:
    if argument.arg == "package_dir":  # it may move the root, but not graft one folder on another
        return bool(
            re.fullmatch(r"\{'': '[\w.]*'\}|\{'(\w+)': '(src/)?\1'\}", ast.unparse(argument.value))
        )
    return bool(_PLAIN_ARGUMENTS.fullmatch(argument.arg or ""))
