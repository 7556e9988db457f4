"""Code that runs in the sandbox. It imports nothing from the rest of kgrade."""

# Set before NumPy loads: a child forked after a threaded BLAS or OpenMP call hangs, and the
# graded arrays are too small to gain from threads.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
