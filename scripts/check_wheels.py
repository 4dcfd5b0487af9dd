"""Check that every package that the image or `scripts/run` installs is pinned, and has a wheel where it must run.

It asks the index that pip is configured with, and installs nothing.
"""

import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import NormalizedName, canonicalize_name

ROOT = Path(__file__).parents[1]
GLIBC = ["2014", *(f"_2_{minor}" for minor in range(17, 36))]
"""The manylinux tags up to Ubuntu 22.04's glibc. pip matches them exactly; a Mac's tag includes earlier ones."""


@dataclass(frozen=True)
class Target:
    """One install: some of the project's folders and extras, on a platform and a Python."""

    system: str
    machine: str
    python: str
    folders: tuple[str, ...] = (".",)
    extras: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.system} {self.machine}, Python {self.python}" + "".join(f", {extra}" for extra in self.extras)

    @property
    def tags(self) -> list[str]:
        if self.system == "Darwin":
            return [f"macosx_14_0_{self.machine}"]
        return [f"manylinux{version}_{self.machine}" for version in GLIBC]

    def needs(self, requirement: Requirement, extra: str) -> bool:
        """Whether the requirement applies to this target. pip would evaluate its markers for the local machine."""
        environment = {
            "platform_system": self.system,
            "sys_platform": self.system.lower(),
            "platform_machine": self.machine,
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "extra": extra,
        }
        return not requirement.marker or requirement.marker.evaluate(environment)


LINUX = [("Linux", "x86_64"), ("Linux", "aarch64")]
MACS = [("Darwin", "x86_64"), ("Darwin", "arm64")]
IMAGES = [Target(*platform, "3.12", (".", "deploy/slixmpp"), ("postgres",)) for platform in LINUX]
CHECKOUTS = [Target(*platform, python) for platform in LINUX + MACS for python in ("3.11", "3.12", "3.13")]


def faults(target: Target, root: Path = ROOT) -> Iterator[str]:
    """Yield each missing pin, missing wheel and conflict. Dependencies are followed level by level, by asking pip."""
    lines = (root / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pinned = [Requirement(line) for line in (line.partition("#")[0].strip() for line in lines) if line]
    pins = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in pinned if target.needs(pin, "")}
    dependencies = dict(read_project(root / folder) for folder in target.folders)
    wanted = {(next(iter(dependencies)), extra) for extra in ("", *target.extras)}
    seen = set(wanted)
    while wanted:
        needed = [need for name, extra in wanted for need in dependencies[name] if target.needs(need, extra)]
        dependencies |= dict(read_project(root / need.url.removeprefix("{root:uri}/")) for need in needed if need.url)
        new = {canonicalize_name(need.name) for need in needed} - dependencies.keys()
        dependencies |= {name: [] for name in new}
        yield from (f"{name} is not pinned" for name in sorted(new - pins.keys()))
        for name, found in wheels({name: pins[name] for name in sorted(new & pins.keys())}, target):
            if isinstance(found, str):
                yield f"{name}=={pins[name]} has no wheel: {found}"
            else:
                dependencies[name] = found
        for need in needed:
            if (version := pins.get(canonicalize_name(need.name))) and version not in need.specifier:
                yield f"{need.name} is pinned at {version}, but {need.specifier} is needed"
        wanted = {(canonicalize_name(need.name), extra) for need in needed for extra in ("", *need.extras)} - seen
        seen |= wanted


def read_project(folder: Path) -> tuple[NormalizedName, list[Requirement]]:
    """The name and the dependencies of a package that is built from the checkout."""
    project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = list(map(Requirement, project["dependencies"]))
    for extra, lines in project.get("optional-dependencies", {}).items():
        for need in map(Requirement, lines):
            need.marker = Marker(f"extra == '{extra}'" + (f" and ({need.marker})" if need.marker else ""))
            needs.append(need)
    return canonicalize_name(project["name"]), needs


def wheels(
    versions: dict[NormalizedName, str], target: Target
) -> Iterator[tuple[NormalizedName, list[Requirement] | str]]:
    """Each package with its wheel's dependencies, or with pip's error. A set that fails is halved to find the cause."""
    if not versions:
        return
    command = [sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report=-", "--ignore-installed"]
    command += ["--no-deps", "--only-binary=:all:", "--target=unused", f"--python-version={target.python}"]
    command += [f"--platform={tag}" for tag in target.tags] + [f"{name}=={pin}" for name, pin in versions.items()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode == 0:
        for metadata in (wheel["metadata"] for wheel in json.loads(done.stdout)["install"]):
            yield canonicalize_name(metadata["name"]), list(map(Requirement, metadata.get("requires_dist", [])))
    elif len(versions) == 1:
        yield next(iter(versions)), done.stderr.strip().splitlines()[-1]
    else:
        for start in (0, 1):
            yield from wheels(dict(list(versions.items())[start::2]), target)


def check(targets: list[Target], root: Path = ROOT) -> bool:
    """Print each target's faults, and say whether there were none."""
    ok = True
    for target in targets:
        found = list(faults(target, root))
        print(f"{target}:", *(found or ["ok"]), sep="\n  " if found else " ", flush=True)
        ok &= not found
    return ok


if __name__ == "__main__":
    sys.exit(not check(IMAGES + CHECKOUTS))
