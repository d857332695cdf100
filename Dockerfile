# docker build --target cpu -t tercet:0.1.0-cpu .
# docker build --target cuda -t tercet:0.1.0-cuda .
#
# Both are Debian 12. Only the toolkit comes from NVIDIA's image, and only cuBLAS stays.

FROM nvidia/cuda:13.0.1-devel-ubuntu22.04 AS toolkit

FROM debian:12-slim AS sources
WORKDIR /src
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
COPY scripts/packages.sh scripts/
RUN source scripts/packages.sh && install_packages "${BUILD_PACKAGES[@]}" "${DEB_PACKAGES[@]}"
COPY . .

FROM sources AS build-cpu
RUN TERCET_CUDA=OFF scripts/package /packages

FROM sources AS build-cuda
COPY --from=toolkit /usr/local/cuda-13.0 /usr/local/cuda
RUN TERCET_CUDA=ON scripts/package /packages

FROM debian:12-slim AS runtime
RUN useradd --uid 10001 --user-group --home-dir /var/lib/tercet tercet \
    && install -d -o tercet -g tercet /var/lib/tercet /var/cache/tercet
ENV TERCET_LISTEN=0.0.0.0:50051 TERCET_METRICS_LISTEN=0.0.0.0:9464 \
    TERCET_STORE=/var/lib/tercet/store.db HF_HOME=/var/cache/tercet
EXPOSE 50051 9464
COPY deploy/healthcheck /usr/lib/tercet/
HEALTHCHECK --interval=15s --start-period=10m CMD ["/usr/lib/tercet/healthcheck"]
ENTRYPOINT ["tercetd"]

FROM runtime AS cuda
RUN --mount=from=build-cuda,source=/packages,target=/packages \
    apt-get update && apt-get install -y --no-install-recommends /packages/tercet_*.deb /packages/tercet-cuda_*.deb \
    && rm -rf /var/lib/apt/lists/*
COPY --from=toolkit /usr/local/cuda-13.0/lib64/libcublas.so.13 /usr/local/cuda-13.0/lib64/libcublasLt.so.13 /usr/local/lib/
# It fails unless the back end is there, with every library that it needs.
RUN ldconfig && ldd /usr/lib/tercet/libtercet_cuda.so >/tmp/needs && ! grep "not found" /tmp/needs
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001

FROM runtime AS cpu
RUN --mount=from=build-cpu,source=/packages,target=/packages \
    apt-get update && apt-get install -y --no-install-recommends /packages/tercet_*.deb \
    && rm -rf /var/lib/apt/lists/*
ENV TERCET_DEVICE=cpu
USER 10001:10001
