# One image for the workers, Flower and the server. constraints.txt is locked on this Python.
FROM python:3.11-slim

# curl is for the health checks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home viewcone \
    && install --directory --owner viewcone --group viewcone /home/viewcone

# The dependencies are a layer of their own, so that a change to the source rebuilds in seconds.
COPY pyproject.toml constraints.txt /source/
RUN python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        < /source/pyproject.toml > /source/requirements.txt \
    && pip install --no-cache-dir --constraint /source/constraints.txt --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

# numba keeps compiled code beside the source unless told otherwise, and that is read-only here.
ENV NUMBA_CACHE_DIR=/home/viewcone/.cache/numba PYTHONUNBUFFERED=1
USER 10001:10001
CMD ["viewcone", "--help"]
