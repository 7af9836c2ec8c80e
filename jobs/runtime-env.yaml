# For nodes that have only Ray:  dealsim submit ... --runtime-env jobs/runtime-env.yaml
# dealsim itself travels with the job. `--install` does the same with this machine's exact versions.
pip:
  - numba>=0.68,<0.69
  - numpy>=2.4
  - pandas>=3.1
  - psutil>=7
  - pyarrow>=27
  - rich>=15
  - scipy>=1.17
  - typer>=0.29
# Ray shows these values on its dashboard, so give credentials to the nodes instead.
env_vars:
  OPENBLAS_NUM_THREADS: "1"
