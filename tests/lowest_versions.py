"""Print each dependency in pyproject.toml, held to the lowest version that it allows."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def at_lowest(declared):
    requirement = Requirement(declared)
    floors = [each.version for each in requirement.specifier if each.operator in (">=", "~=", "==")]
    if len(floors) != 1:
        raise ValueError(f"{declared} must name its lowest version, once")
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    marker = f"; {requirement.marker}" if requirement.marker else ""
    return f"{requirement.name}{extras}=={floors[0]}{marker}"


def dependencies():
    """What users install, with every extra but the developers' own."""
    text = (Path(__file__).parents[1] / "pyproject.toml").read_text()
    project = tomllib.loads(text)["project"]
    extras = [needs for name, needs in project["optional-dependencies"].items() if name != "dev"]
    return [declared for needs in (project["dependencies"], *extras) for declared in needs]


if __name__ == "__main__":
    print("\n".join(map(at_lowest, dependencies())))
