"""Write constraints.txt from what is installed, once it has passed: python scripts/write_constraints.py"""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
HEADER = "# The tested versions. Written by scripts/write_constraints.py.\n"


def installed_versions(requirements: list[str]) -> dict[str, str]:
    versions, seen = {}, set()
    waiting = [(text, "") for text in requirements]
    while waiting:
        text, extra = waiting.pop()
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
            continue
        name = canonicalize_name(requirement.name)
        package = distribution(name)
        versions[name] = package.version.partition("+")[0]  # torch's "+cpu" is one build of several
        for wanted in ("", *requirement.extras):
            if (name, wanted) not in seen:
                seen.add((name, wanted))
                waiting += [(needed, wanted) for needed in package.requires or []]
    return versions


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    versions = installed_versions(project["dependencies"] + project["optional-dependencies"]["dev"])
    del versions[project["name"]]  # the development extra names the other extras
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (ROOT / "constraints.txt").write_text(HEADER + pins, encoding="utf-8")
