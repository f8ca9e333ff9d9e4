#!/bin/sh
# Builds stand-ins for the three images that come from a registry, under their names, from Debian
# and conda-forge. Arguments: a folder to work in, then the names for Redis and MinIO.
set -eu

work=$1 redis=$2 minio=$3 python=docker.io/library/python:3.11-slim

is_built() {
    buildah inspect --type image "$1" > /dev/null 2>&1
}

begin() {
    container=$(buildah from --pull=never "$1")
    root=$(buildah mount "$container")
}

end() {
    buildah commit --quiet --rm "$container" "$1"
}

if ! is_built $python; then
    [ -d "$work/debian" ] ||
        debootstrap --variant=minbase --include=ca-certificates,netbase,tzdata bookworm "$work/debian"
    begin scratch
    cp -a "$work/debian/." "$root"
    # This machine's authorities, as it may reach packages through a proxy.
    cp -r /usr/local/share/ca-certificates "$root/usr/local/share/"
    printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' > "$root/etc/pip.conf"
    chroot "$root" sh -ec '
        update-ca-certificates
        apt-get update
        apt-get install --yes --no-install-recommends python3-venv
        python3 -m venv /usr/local
        rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb'
    buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin --env LANG=C.UTF-8 "$container"
    end $python
fi

if ! is_built "$redis" || ! is_built "$minio"; then
    micromamba create --yes --quiet --prefix "$work/servers" --override-channels \
        --channel conda-forge redis-server minio-server
    begin $python
    cp -a "$work/servers" "$root/opt/servers"
    chroot "$root" sh -ec '
        apt-get update
        apt-get install --yes --no-install-recommends curl
        useradd --system --user-group redis
        mkdir /data'
    buildah config --env PATH=/usr/bin:/opt/servers/bin "$container"
    end "$minio"
    begin "$minio"
    chroot "$root" chown redis:redis /data
    end "$redis"
fi
