#!/usr/bin/env bash
# Rehearses the zip as Gradescope runs it: as root, in its own environment, without Landlock, on
# half a core and in 768 MB. Needs root, micromamba, cgroup v1 and the checkout's .venv.
# Usage: gradescope_in_full.sh WORK_FOLDER   (the environment is kept there for the next run)
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(realpath -m "$1")

if [ -z "${INSIDE:-}" ]; then
  .venv/bin/kgrade build --out "$work/dist"
  .venv/bin/python -m benchmarks.worst_notebooks "$work/uploads"
  mkdir -p "$work/root" "$work/autograder"
  chmod 700 "$work/root"
  # The mounts below exist only for this script, and hide the real /root.
  [ -d /autograder ] || { mkdir /autograder && trap 'rmdir /autograder' EXIT; }
  INSIDE=$(command -v micromamba) unshare --mount bash "$0" "$work"
  exit
fi

mount --bind "$work/root" /root
mount --bind "$work/autograder" /autograder
export MAMBA_ROOT_PREFIX=/root/miniforge3 PATH=/usr/sbin:/usr/bin:/sbin:/bin
python=$MAMBA_ROOT_PREFIX/envs/otter-env/bin/python
if [ ! -x "$python" ]; then
  install -D "$INSIDE" $MAMBA_ROOT_PREFIX/bin/mamba
  unzip -p "$work/dist/autograder.zip" environment.yml >/root/environment.yml
  $MAMBA_ROOT_PREFIX/bin/mamba create --yes --quiet --file /root/environment.yml
fi
if (cd / && $python -c 'import kgrade' 2>/dev/null); then echo "kgrade is installed" && exit 1; fi

cpu=/sys/fs/cgroup/cpu/kgrade memory=/sys/fs/cgroup/memory/kgrade
for upload in "$work"/uploads/*; do
  rm -rf /autograder/* && chmod 755 /autograder
  mkdir /autograder/{submission,results} $cpu $memory
  unzip -q "$work/dist/autograder.zip" -d /autograder/source
  cp /autograder/source/run_autograder /autograder/
  cp "$upload" /autograder/submission/
  echo '{}' >/autograder/submission_metadata.json
  echo 50000 >$cpu/cpu.cfs_quota_us
  echo 768M >$memory/memory.limit_in_bytes
  SECONDS=0
  (
    for group in $cpu $memory; do echo $BASHPID >$group/cgroup.procs; done
    exec $python tests/without_landlock.py /autograder/run_autograder
  )
  score=$($python -c 'import json; print(json.load(open("/autograder/results/results.json")).get("score"))')
  peak=$(($(cat $memory/memory.max_usage_in_bytes) >> 20))
  echo "$(basename "$upload"): score $score in $SECONDS s, peak $peak MB, $(grep 'oom_kill ' $memory/memory.oom_control)"
  rmdir $cpu $memory
done
