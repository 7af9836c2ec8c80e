# For nodes that have only Ray:  dealsim submit ... --runtime-env jobs/runtime-env.yaml
# dealsim itself travels with the job. `--install` does the same with this machine's versions where it can.
pip:
  - ftfy>=6.3
  - numba>=0.68,<0.69
  - numpy>=2.0
  - pandas>=2.2.2
  - psutil>=5.9.4
  - pyarrow>=17
  - python-calamine>=0.12
  - rich>=13.8
  - rtoml>=0.14
  - scipy>=1.13
  - typer>=0.27.3,<0.29
  - tzdata>=2022.7
  - xml2arrow>=0.19,<0.20
# Ray shows these values on its dashboard, so give credentials to the nodes instead.
env_vars:
  OPENBLAS_NUM_THREADS: "1"
