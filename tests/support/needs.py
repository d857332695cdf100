"""Skips for what an offline user may lack. In CI nothing may be lacking."""

import os
import shutil

import pytest


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_tool(name):
    need(shutil.which(name), f"{name} is not installed")
    return name
