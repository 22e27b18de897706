#!/bin/sh
# Installs a release of agent, once its checksum is verified.
#
#     AGENT_PREFIX       where to install; ~/.local by default
#     AGENT_RELEASE_URL  the address of the folder that holds the release's archives
set -eu

# The copy that is published with a release has that release's address here.
published_at=''

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

find_target() {
    case $(uname -m) in
        x86_64 | amd64) processor=x86_64 ;;
        aarch64 | arm64) processor=aarch64 ;;
        *) fail "there is no release for the processor $(uname -m). Build agent with cargo" ;;
    esac
    case $(uname -s) in
        Linux) target=$processor-unknown-linux-gnu ;;
        Darwin) target=$processor-apple-darwin ;;
        *) fail "there is no release for $(uname -s). agent runs on Linux and macOS" ;;
    esac
}

download() {
    curl --fail --location --proto-redir =https --silent --show-error \
        --output "$scratch/$1" --url "$url/$1" ||
        fail "cannot download $url/$1. Check the address and the network"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

verify() {
    expected=$(cut -d ' ' -f 1 "$scratch/$1.sha256" | tr -d '\r' | tr A-F a-f)
    actual=$(sha256 <"$scratch/$1")
    [ -n "$actual" ] || fail "cannot compute a checksum. Install sha256sum or shasum"
    [ "$actual" = "$expected" ] ||
        fail "$1 does not match its checksum, so nothing was installed. Try again"
}

# Other programs have this name too.
refuse_stranger() {
    [ -e "$1" ] || return 0
    case $("$1" --version </dev/null 2>/dev/null) in
        "agent "[0-9]*) ;;
        *) fail "$1 is another program, or does not run. Move it away, or set AGENT_PREFIX" ;;
    esac
}

# The binary changes last and in one step, so an earlier one works until then, even while it runs.
place() {
    staged=$prefix/bin/.agent.$$
    mkdir -p "$prefix/bin" && cp "$1/bin/agent" "$staged" || return
    version=$("$staged" --version) ||
        fail "this build does not run here; on Linux it needs glibc 2.28. Build agent with cargo"
    mkdir -p "$prefix/share" && cp -R "$1/share/." "$prefix/share" &&
        mv -f "$staged" "$prefix/bin/agent"
}

main() {
    [ $# = 0 ] || fail "this takes no arguments. To install elsewhere, set AGENT_PREFIX"
    url=${AGENT_RELEASE_URL:-$published_at}
    url=${url%/}
    [ -n "$url" ] || fail "this copy belongs to no release. Set AGENT_RELEASE_URL to one's address"
    prefix=${AGENT_PREFIX:-$HOME/.local}
    case $prefix in
        /*) prefix=${prefix%/} ;;
        # Quotes and Dockerfiles leave it unexpanded.
        \~ | \~/*) prefix=$HOME${prefix#\~} prefix=${prefix%/} ;;
        *) prefix=$PWD/${prefix%/} ;;
    esac
    command -v curl >/dev/null || fail "curl is missing. Install it"
    find_target
    refuse_stranger "$prefix/bin/agent"

    scratch=$(mktemp -d) staged=
    trap 'rm -rf "$scratch" ${staged:+"$staged"}' EXIT
    trap 'exit 130' HUP INT TERM
    archive=agent-$target.tar.gz
    download "$archive.sha256"
    download "$archive"
    verify "$archive"
    tar -xzf "$scratch/$archive" -C "$scratch" ||
        fail "cannot unpack $archive. Check the free space in $scratch"
    place "$scratch/agent-$target" ||
        fail "cannot write to $prefix. Set AGENT_PREFIX to a folder of yours that has space"

    printf 'Installed %s as %s.\n' "$version" "$prefix/bin/agent"
    case :$PATH: in
        *:"$prefix/bin":*) ;;
        *) printf 'Add %s to your PATH.\n' "$prefix/bin" ;;
    esac
    echo 'To connect a model, run: agent setup'
}

# Nothing runs unless the whole of this script has arrived.
main "$@"
