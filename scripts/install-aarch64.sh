#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of convrig's libraries in build/aarch64-root, for the preset aarch64.
# apt keeps its lists for this in a folder of its own, so the system's packages are not touched.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)/build/aarch64-root
packages=(libc6-dev libgomp1 libstdc++6 libyaml-dev libopenblas-pthread-dev libhwloc-dev libelf-dev
    libdw-dev uthash-dev libbenchmark-dev libcmocka-dev)

if [[ $(cat "$root/packages" 2>/dev/null) == "${packages[*]}" ]]; then
    echo "The libraries for aarch64 are already in $root"
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "This script needs apt. Put these packages for arm64 in $root: ${packages[*]}" >&2
    exit 4
fi

work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
touch "$work/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
    -o Debug::NoLocking=1 -o Acquire::Languages=none)
# A source that has no arm64 packages fails the update, and the others may well suffice.
"${apt[@]}" update >&2 || true
"${apt[@]}" install --yes --download-only --no-install-recommends "${packages[@]}" >&2

rm -rf -- "$root"
mkdir -p "$root"
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
# Installing would have made these links, through update-alternatives.
libraries=$root/usr/lib/aarch64-linux-gnu
ln -sr "$libraries/openblas-pthread/libopenblas.so.0" "$libraries"
ln -sr "$libraries/openblas-pthread/pkgconfig/openblas.pc" "$libraries/pkgconfig"
echo "${packages[*]}" >"$root/packages"
echo "The libraries for aarch64 are in $root"
