# The image for jobs/rayjob.yaml. From the root of the repository:
#   docker build --file jobs/Dockerfile --tag your-registry/dealsim:your-tag .
# Any Ray image with Python 3.11 to 3.14 will do: from 2.52 on for that manifest, and otherwise from 2.49.
ARG RAY_IMAGE=rayproject/ray:2.61.0-py311
FROM ${RAY_IMAGE}

COPY --chown=ray pyproject.toml README.md /tmp/dealsim/
COPY --chown=ray pipeline /tmp/dealsim/pipeline
# pip leaves the Ray of the image as it is. The last two lines check that what it installed works together.
RUN python -m pip install --no-cache-dir /tmp/dealsim \
    && python -c "import numba, pandas, pyarrow, ray, scipy.special" \
    && python -m pipeline equity AsKs QdQh --board 2c7d9h
