# shellcheck shell=bash
# Installs the linters and the outside tools that CI's tests use, and puts them on PATH.
# It needs micromamba. Source it from the repository's root.

source scripts/packages.sh
tools=${XDG_CACHE_HOME:-$HOME/.cache}/tercet-ci
mkdir -p "$tools/bin"
install_packages chromium clang-format-19 clang-22 clang-tidy-22 libclang-rt-22-dev libomp-22-dev python3-venv shellcheck git

[[ -x $tools/lint/bin/pip ]] || /usr/bin/python3 -m venv "$tools/lint"
"$tools/lint/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0 buf-bin==1.75.0

[[ -x $tools/clients/bin/pip ]] || /usr/bin/python3 -m venv "$tools/clients"
"$tools/clients/bin/pip" install --quiet -r tests/e2e/requirements.txt
# A link would hide the virtual environment from it.
printf '#!/bin/bash\nexec %q -B "$@"\n' "$tools/clients/bin/python" >"$tools/bin/python-with-clients"
chmod +x "$tools/bin/python-with-clients"

[[ -x $tools/conda/bin/grpcurl ]] || micromamba create --yes --quiet -p "$tools/conda" -c conda-forge python=3.15 grpcurl
[[ -x $tools/rust/bin/cargo ]] || micromamba create --yes --quiet -p "$tools/rust" -c conda-forge rust=1.96 rust-std-wasm32-unknown-unknown=1.96
command -v node >/dev/null || install_packages nodejs
[[ -x $tools/web/bin/biome ]] || micromamba create --yes --quiet -p "$tools/web" -c conda-forge biome=2.4

# Only unpacked, since installing the package would start a Prometheus server.
if [[ ! -x $tools/prometheus/usr/bin/promtool ]]; then
  as_root apt-get update -qq
  (cd "$tools" && apt-get download -qq prometheus && dpkg-deb -x prometheus_*.deb prometheus && rm prometheus_*.deb)
fi

ln -sf "$tools"/lint/bin/{ruff,mypy,buf} "$tools"/conda/bin/{python3.15,grpcurl} "$tools/web/bin/biome" \
  "$tools"/rust/bin/{cargo,cargo-clippy,clippy-driver,rustc,rustfmt,x86_64-conda-linux-gnu-cc} \
  "$tools/prometheus/usr/bin/promtool" "$tools/bin/"
export PATH=$tools/bin:$PATH
