# One image for every service. From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu -t slotfill:cpu .
#   docker build -f deploy/Dockerfile --target cuda -t slotfill:cuda .

FROM python:3.11-slim-trixie AS base
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-21-jre-headless redis-server \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 1000 --user-group --create-home slotfill \
    && install -d -o slotfill -g slotfill -m 700 /secrets /state /index /home/slotfill/.cache
ENTRYPOINT ["slotfill"]
CMD ["--help"]

FROM base AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

# PyPI's torch brings its own CUDA libraries; the host needs only the driver and NVIDIA's container toolkit.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install "torch>=2.13,<2.14"
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install /wheel/*.whl
USER 1000:1000
WORKDIR /home/slotfill

FROM base AS cpu
RUN pip install --index-url https://download.pytorch.org/whl/cpu "torch>=2.13,<2.14"
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install /wheel/*.whl
USER 1000:1000
WORKDIR /home/slotfill
