"""The package's build backend: setuptools, after bundling the JavaScript of a published page."""

import shutil
from typing import Any

import libraries
from environment import say
from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    node = [] if shutil.which("npm") or libraries.are_current() else libraries.NODE_FROM_PYPI
    return [*build_meta.get_requires_for_build_wheel(config_settings), *node]


get_requires_for_build_editable = get_requires_for_build_wheel


def build_wheel(*arguments: Any, **options: Any) -> str:
    _bundle()
    return str(build_meta.build_wheel(*arguments, **options))


def build_editable(*arguments: Any, **options: Any) -> str:
    _bundle()
    return str(build_meta.build_editable(*arguments, **options))


def _bundle() -> None:
    """All else works without it, and publishing then says what to do."""
    try:
        libraries.build()
    except SystemExit as failure:
        say(f"{failure}\nThis build of Worldcue cannot publish worlds.")
