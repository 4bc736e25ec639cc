# shellcheck shell=bash
# Shared by the scripts that users run: installing what is missing, building, and finding Python.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # used by the scripts that source this one
run_packages=(gcc libc6-dev make cmake pkg-config openmpi-bin libopenmpi-dev libscalapack-openmpi-dev libhdf5-dev
    libopenblas-dev liblapacke-dev libyaml-dev libmatio-dev libzip-dev zlib1g-dev python3-h5py python3-matplotlib)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/unfold

# Open MPI refuses to run as root otherwise, and containers have no other user.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

in_conda() {
    [[ -x ${CONDA_PREFIX:-/nowhere}/bin/mpirun ]]
}

# A conda environment has a build of its own, since CMake would keep the libraries that it found first.
# shellcheck disable=SC2034
build_folder=build$(! in_conda || echo -conda)

# install_packages NAME...: the Debian packages among these that are missing.
# Without Debian's tools, or inside a conda environment with MPI, CMake is left to say what it lacks.
install_packages() {
    if ! command -v dpkg-query >/dev/null || in_conda; then
        return
    fi
    local missing=() as_root=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
            echo "Some packages are missing. As root, run:" >&2
            echo "  apt-get install ${missing[*]}" >&2
            echo "docs/cluster.md shows how to build without root." >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER [CMAKE_OPTION]...: configures and builds, and shows the log only on failure.
build() {
    local folder=$root/$1 log
    shift
    echo "Building in $folder" >&2
    if ! log=$(cmake -S "$root" -B "$folder" "$@" 2>&1 && cmake --build "$folder" -j "$(nproc)" 2>&1); then
        echo "$log" >&2
        exit 1
    fi
}

# find_python MODULE...: the first python3 on PATH that imports them all. Only Debian's own sees Debian's packages.
find_python() {
    local python IFS=,
    while read -r python; do
        if "$python" -c "import $*" 2>/dev/null </dev/null; then
            echo "$python"
            return
        fi
    done < <(type -ap python3)
    echo "No python3 on PATH can import $*." >&2
    return 1
}

# conda_environment NAME PACKAGE...: prints the Python of an environment, which micromamba makes on first use.
conda_environment() {
    local prefix=$cache/$1
    [[ -x $prefix/bin/python ]] || micromamba create -q -y -p "$prefix" -c conda-forge "${@:2}" >&2 || return
    echo "$prefix/bin/python"
}
