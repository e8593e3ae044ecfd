#!/usr/bin/env bash
# Proves the lists of Debian packages in two minimal Debian 12 roots. In one, an ordinary user with sudo clones the last
# commit and runs `make demo` and `make package`. The other gets only that package, which an ordinary user then runs.
# Needs root and debootstrap. The roots are kept, so a second run is incremental; remove FOLDER to start afresh.
# Usage: clean-root.sh FOLDER DUMP
set -euo pipefail

folder=$(realpath --canonicalize-missing "${1:?name a folder for the roots}")
dump=$(realpath --canonicalize-existing "${2:?name a cluster dump to plan}")
repository=$(realpath "$(dirname "$0")/..")
builder=$folder/builder
runner=$folder/runner

# inside ROOT USER: runs standard input as a script. Its mounts and processes end with it.
inside() {
  unshare --pid --fork --kill-child --mount-proc="$1/proc" chroot "$1" \
    env --ignore-environment /sbin/runuser --login "$2" --command "set -euxo pipefail; $(cat)" </dev/null
}

# bootstrap ROOT: from the mirror, and with the download settings, that this machine's apt has.
bootstrap() {
  [[ ! -d $1/home/user ]] || return 0
  local mirror
  # shellcheck disable=SC2016 # apt fills it in
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  debootstrap --variant=minbase --cache-dir="$folder/downloads" bookworm "$1" "$mirror"
  apt-config dump --no-empty Acquire | grep -Ei '^Acquire::(https?|Check)' >"$1/etc/apt/apt.conf.d/host" || true
  cp /etc/hosts "$1/etc/hosts"
  inside "$1" root <<<'useradd --create-home --shell /bin/bash user'
}

mkdir --parents "$folder/downloads"
bootstrap "$builder"
bootstrap "$runner"

inside "$builder" root <<'END'
apt-get update --quiet
DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends git make sudo
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
END
git -C "$repository" bundle create --quiet "$builder/srv/plimsoll.bundle" HEAD
inside "$builder" user <<'END'
git init --quiet --bare --initial-branch=main origin.git
git -C origin.git fetch --quiet /srv/plimsoll.bundle +HEAD:main
[[ -d plimsoll ]] || git clone "file://$HOME/origin.git" plimsoll
cd plimsoll
git fetch
git reset --hard origin/main
rm --force build/release/*.deb
make demo
make package
awk '/^[a-z]/ { print $2 }' scripts/packages.txt | xargs apt-get install --simulate --no-install-recommends >/dev/null
END

cp "$builder"/home/user/plimsoll/build/release/plimsoll_*.deb "$runner/srv/plimsoll.deb"
install --mode=644 "$dump" "$runner/srv/dump"
inside "$runner" root <<'END'
apt-get update --quiet
DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends --reinstall /srv/plimsoll.deb
END
inside "$runner" user <<'END'
plimsoll plan --cluster /srv/dump
plimsoll plan --cluster /srv/dump -o html >report.html
grep --quiet '</html>' report.html
kubectl-plimsoll --version

# Two libraries are loaded on first use, METIS only for a thousand workloads or more.
awk 'BEGIN {
  for (i = 0; i < 24; i++)
    printf "---\n{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {topology.kubernetes.io/zone: z%d}}, " \
      "status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}, conditions: [{type: Ready, status: \"True\"}]}}\n", i, i % 3
  print "source,destination,bytes_per_second" >"traffic.csv"
  for (i = 0; i < 1100; i++) {
    printf "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: a, name: w%d-0, ownerReferences: " \
      "[{apiVersion: apps/v1, kind: ReplicaSet, name: w%d, controller: true}], " \
      "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: \"true\"}}, " \
      "spec: {nodeName: n%d, containers: [{name: c}]}, " \
      "status: {phase: Running, conditions: [{type: Ready, status: \"True\"}]}}\n", i, i, i % 24
    printf "a/w%d,a/w%d,1M\n", i, (i + 1) % 1100 >"traffic.csv"
  }
  print "timestamp,namespace,pod,cpu,memory" >"usage.csv"
  for (i = 0; i < 2016; i++) printf "%d,a,w0-0,%f,1Gi\n", 1767571200 + 300 * i, 2 + sin(i / 46) >"usage.csv"
}' >cluster.yaml
LD_DEBUG=files plimsoll plan --cluster cluster.yaml --traffic traffic.csv --goal traffic 2>loaded.txt
LD_DEBUG=files plimsoll forecast --usage usage.csv --model xgboost 2>>loaded.txt
grep 'calling init: .*libmetis' loaded.txt
grep 'calling init: .*libxgboost' loaded.txt
END
echo "Passed. The report is $runner/home/user/report.html"
