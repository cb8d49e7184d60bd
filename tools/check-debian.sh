#!/bin/sh
# Prove install_pymdr() in a fresh Debian 13: with r-base-core alone, then with r-base-dev, then with all the R tests.
# Needs root and debootstrap, and downloads about 2 GB. It tests the last commit.
# Usage: check-debian.sh [bare] [dev] [tests]. DEBIAN_ROOT names a folder to keep the root in, for later steps;
# DEBIAN_MIRROR a mirror. pip's PIP_INDEX_URL and PIP_CERT, and the proxy variables, are passed on.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
[ $# -gt 0 ] || set -- bare dev tests
root=${DEBIAN_ROOT:-}
if [ -z "$root" ]; then
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
fi
# shellcheck disable=SC2086
[ -e "$root/etc/debian_version" ] || debootstrap --variant=minbase trixie "$root" ${DEBIAN_MIRROR:-} >/dev/null
cp /etc/resolv.conf /etc/hosts "$root/etc"
[ -z "${PIP_CERT:-}" ] || cp "$PIP_CERT" "$root/etc/pip-cert.pem"
rm -rf "$root/root/pymdr" && git clone --quiet "$project" "$root/root/pymdr"
for step in "$@"; do
    echo "=== $step"
    # The mounts live in a namespace of their own, and end with the step.
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount -t sysfs -o ro sysfs "$0/sys" &&
        mount -t tmpfs tmpfs "$0/dev/shm" && exec chroot "$0" "$@"' \
        "$root" env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
        ${PIP_CERT:+PIP_CERT=/etc/pip-cert.pem} ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} \
        ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} \
        sh /root/pymdr/tools/check-debian-steps.sh "$step"
done
echo "pymdr installs and runs on Debian 13."
