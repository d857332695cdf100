"""Makes git repositories."""

import subprocess

from support.needs import need_tool
from support.programs import write_files


def git(folder, *arguments):
    identity = "-c", "user.name=A", "-c", "user.email=a@example.com"
    subprocess.run([need_tool("git"), "-C", folder, *identity, *map(str, arguments)], check=True, capture_output=True)


def repository(folder, files, remote=None):
    git(write_files(folder, files), "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", folder.name)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
