"""Runs the steps of the Dockerfile's CPU image, each stage in a clean Debian 12 root, and then uses the result.

It needs root, debootstrap, and the network settings of this machine's apt. No container engine is involved.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRIAL = """
    test "$(id -u)" = 10001
    cd /var/lib/tercet
    tercetd --listen=127.0.0.1:0 --metrics-listen=127.0.0.1:0 --model=mock:static --drain-seconds=0 2>log >/dev/null &
    trap "kill $!" EXIT
    until grep -q '"serving"' log; do kill -0 $!; sleep 0.1; done
    export TERCET_SERVER=$(grep -o '"listen":"[^"]*' log | cut -d'"' -f4)
    TERCET_METRICS_LISTEN=$(grep -o '"metrics_listen":"[^"]*' log | cut -d'"' -f4) HEALTHCHECK
    echo 'def add(a, b): return a + b' >a.py
    tercet parse a.py
    tercet index a.py --collection c
    tercet search add --collection c | grep a.py
    echo '[1.5]' >a.json
    tercet compare a.json a.json
    test -s store.db
"""


def read_stages():
    """Each stage's base, and its instructions."""
    stages = {}
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        if found := re.fullmatch(r"FROM (\S+) AS (\S+)", line):
            stages[found[2]] = (found[1], steps := [])
        elif line and not line.startswith("#"):
            steps.append(line.split(" ", 1))
    return stages


class Image:
    def __init__(self, work, name):
        base, steps = read_stages()[name]
        if base == "debian:12-slim":
            self.root, self.env, self.folder, self.user = Path(tempfile.mkdtemp(dir=work)), [], "/", "0:0"
            subprocess.run(["cp", "-a", f"{work}/clean/.", self.root], check=True)
        else:
            vars(self).update(vars(Image(work, base)))
        for instruction, rest in steps:
            print(f"{name}: {instruction} {rest}", flush=True)
            self.take(work, instruction, rest)

    def take(self, work, instruction, rest):
        if instruction == "ENV":
            self.env += shlex.split(rest)
        elif instruction == "USER":
            self.user = rest
        elif instruction == "WORKDIR":
            self.folder = rest
        elif instruction == "HEALTHCHECK":
            self.health = " ".join(re.findall(r'"(.*?)"', rest))
        elif instruction == "COPY":
            source, target = rest.split()
            target = self.root / Path(self.folder, target).relative_to("/")
            target.mkdir(parents=True, exist_ok=True)
            ignore = shutil.ignore_patterns(".git", "build-*", "target", "CMakeFiles", "*.[ao]")
            for part in (
                [ROOT / source]
                if source != "."
                else [p for p in ROOT.iterdir() if not p.name.startswith(("build", "."))]
            ):
                shutil.copytree(
                    part, target / part.name, ignore=ignore, dirs_exist_ok=True
                ) if part.is_dir() else shutil.copy(part, target)
        elif instruction == "RUN":
            if mount := re.match(r"--mount=from=(\S+),source=/(\S+),target=/(\S+)", rest):
                shutil.copytree(Image(work, mount[1]).root / mount[2], self.root / mount[3])
            self.run(rest[mount.end() if mount else 0 :])
        else:
            assert instruction in ("SHELL", "EXPOSE", "ENTRYPOINT"), instruction

    def run(self, script):
        inside = [
            "env",
            "-i",
            "-C",
            self.folder,
            "PATH=/usr/sbin:/usr/bin",
            *self.env,
            "bash",
            "-eo",
            "pipefail",
            "-c",
            script,
        ]
        enter = (
            'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot --userspec="$1" "$0" "${@:2}"'
        )
        subprocess.run(
            ["unshare", "--mount", "bash", "-c", enter, self.root, self.user, *inside], check=True, stdout=sys.stderr
        )


def main():
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", f"{work}/clean"], check=True, stdout=sys.stderr)
        image = Image(work, "cpu")
        image.run(TRIAL.replace("HEALTHCHECK", image.health))
    print("The CPU image's steps ran, and its server did all three jobs.")


if __name__ == "__main__":
    main()
