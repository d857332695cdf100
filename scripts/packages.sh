# shellcheck shell=bash disable=SC2034
# The Debian 12 and Ubuntu 24.04 packages that Tercet needs, and a way to install them.

BUILD_PACKAGES=(
  ca-certificates ccache cmake g++ grpc-proto ninja-build pkg-config protobuf-compiler
  protobuf-compiler-grpc libabsl-dev libboost-context-dev libbrotli-dev libcli11-dev
  libcsv-dev libcurl4-openssl-dev libdnnl-dev libgmp-dev libgrpc++-dev libhwy-dev libicu-dev libprotobuf-dev
  librandom123-dev libspdlog-dev libsqlite3-dev libssl-dev libstemmer-dev libtomlplusplus-dev libxxhash-dev
  libpq-dev libre2-dev libzip-dev prometheus-cpp-dev
)
DEB_PACKAGES=(dpkg-dev file) # To make .deb packages.
TEST_PACKAGES=(libgmock-dev libgtest-dev python3-grpcio python3-numpy python3-protobuf python3-pytest python3-yaml)

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Make sure that it has the like of: $*" >&2
    return 0
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
