"""The Ray runtime environment of a submitted job: the user's own file, and the packages that nodes install."""

import sys
from importlib import metadata
from typing import Any

import yaml

from pipeline.errors import InputError
from pipeline.support.text_files import decode, read_bytes, typed_path

# What a node needs besides Ray, with the bounds of pyproject.toml.
NODE_PACKAGES = {
    "ftfy": ">=6.3",
    "numba": ">=0.68,<0.69",
    "numpy": ">=2.0",
    "pandas": ">=2.2.2",
    "psutil": ">=5.9.4",
    "pyarrow": ">=17",
    "python-calamine": ">=0.12",
    "rich": ">=13.8",
    "rtoml": ">=0.14",
    "scipy": ">=1.13",
    "typer": ">=0.27.3,<0.29",
    "tzdata": ">=2022.7",
    "xml2arrow": ">=0.19,<0.20",
}


def runtime_environment(file: str | None, install: bool) -> dict[str, Any]:
    settings: Any = {}
    if file:
        try:
            data = read_bytes(typed_path(file), "runtime environment", 10**6, "Check the path.")
            settings = yaml.safe_load(decode(data))
        except yaml.YAMLError as error:
            # YAML's own message quotes the line, which may hold a credential.
            line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
            raise InputError(f"{file} is not valid YAML near line {line}. Mend that line.") from None
        if not isinstance(settings, dict) or settings.keys() & {"working_dir", "py_modules"}:
            raise InputError(
                f"{file} must be a YAML table with keys such as pip and env_vars. "
                "Leave out working_dir and py_modules: dealsim sets them."
            )
    if install:
        if settings.keys() & {"pip", "uv", "conda"}:
            raise InputError(f"{file} already lists packages. Leave out either them or --install.")
        settings["pip"] = _node_requirements()
    return settings


def _node_requirements() -> list[str]:
    """This machine's versions may not exist for another Python. The Jobs API does not say which the nodes have."""
    python = "{}.{}".format(*sys.version_info)
    return [
        requirement
        for package, bounds in NODE_PACKAGES.items()
        for requirement in (
            f'{package}=={metadata.version(package)}; python_version == "{python}"',
            f'{package}{bounds}; python_version != "{python}"',
        )
    ]
