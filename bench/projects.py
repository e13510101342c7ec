"""Published projects to scan. They are downloaded; none of their code is kept here."""

import shutil
import subprocess
import sys

from platformdirs import user_cache_path

FOLDER = user_cache_path("kronos-council") / "bench-projects"


def uv(*arguments):
    return subprocess.check_output(["uv", "-q", *map(str, arguments)], text=True)


def installed(requirement):
    """Its code without its tests, pinned to an environment that holds its dependencies."""
    name = requirement.partition("==")[0]
    project, environment = FOLDER / requirement / "code", FOLDER / requirement / "venv"
    if not (project / "requirements.txt").exists():
        uv("venv", "--clear", "-p", sys.executable, environment)
        uv("pip", "install", "-p", environment, requirement)
        uv("pip", "install", "-p", environment, "--no-deps", "--target", project, requirement)
        for pattern in ("bin", "*.dist-info", "**/tests", "**/test"):
            for folder in list(project.glob(pattern)):
                shutil.rmtree(folder, ignore_errors=True)
        for file in list(project.glob("**/tests.py")):
            file.unlink()
        pins = subprocess.check_output(["uv", "pip", "freeze", "-p", environment], text=True)
        others = [line for line in pins.splitlines() if not line.startswith(f"{name}==")]
        (project / "requirements.txt").write_text("\n".join(others))
    return project, environment
