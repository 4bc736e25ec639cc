#!/usr/bin/env bash
# Runs a study to its end, over as many allocations as that takes.
# Usage: sbatch [OPTION of sbatch]... slurm/study.sbatch JOB [OPTION of unfold run]...
#SBATCH --job-name=unfold
#SBATCH --ntasks=8
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# ---- Your site: account, modules, launcher and program ----
##SBATCH --account=my-project
##SBATCH --partition=compute
# module load gcc openmpi openblas scalapack hdf5
: "${UNFOLD_LAUNCHER:=mpirun}" # or: srun --mpi=pmix
PATH=$PATH:$SLURM_SUBMIT_DIR/build${CONDA_PREFIX:+-conda}:$SLURM_SUBMIT_DIR/build
# ---- End of your site ----

export OMPI_MCA_orte_execute_quiet=1 # no banner about status 75
export SLURM_KILL_BAD_EXIT=1 # or srun leaves the other ranks waiting for a dead one
read -ra launcher <<<"$UNFOLD_LAUNCHER"
"${launcher[@]}" unfold run "$@" &
run=$!

# Only this shell is warned of the time limit. Both launchers pass USR1 on to the ranks.
warned=false ended=false
trap 'warned=true; echo "Time is nearly up; saving." >&2; kill -USR1 $run' USR1
trap 'ended=true' TERM # by scancel, or by a pre-emption, after which Slurm does the requeueing

while kill -0 $run 2>/dev/null; do # a trap cuts a wait short
    wait $run
done
wait $run
status=$?

# After the warning, a status above 128 is a rank that was signalled as it started or ended.
if ! $ended && { ((status == 75)) || { $warned && ((status > 128)); }; }; then
    echo "Requeueing job $SLURM_JOB_ID." >&2
    exec scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
