# From the checkout's root: docker build -f deploy/docker/Dockerfile -t lockstock:0.3.0 .
# Debian 13 is the first whose NNG is new enough.
ARG BASE=debian:13-slim

FROM ${BASE} AS build
WORKDIR /source
COPY deploy/local/install-deps deploy/local/
RUN deploy/local/install-deps build \
    && apt-get install -qq -y --no-install-recommends dpkg-dev
COPY . .
RUN cmake -B build -G Ninja -DLOCKSTOCK_TESTS=OFF \
    && cmake --build build \
    && cmake --install build --component programs --prefix /staged/usr --strip \
    && deploy/package/list-depends /staged >/depends \
    && install deploy/docker/lockstock-is-ready /staged/usr/bin

FROM ${BASE}
COPY --from=build /depends /usr/share/lockstock/depends
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq -y --no-install-recommends \
        ca-certificates "$(cat /usr/share/lockstock/depends)" \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr/bin /usr/bin
USER 65532:65532
CMD ["lockstock", "--help"]
