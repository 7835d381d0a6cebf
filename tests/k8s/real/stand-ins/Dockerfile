# Images that no registry can give us, from Debian's packages. Each has what the manifests use of
# the image whose name it takes, and no more.

FROM debian:12-slim AS mariadb
RUN apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends mariadb-server-core mariadb-client-core \
    && apt-get clean \
    && useradd --uid 999 --system mysql
COPY mariadb-entrypoint healthcheck.sh /usr/local/bin/
ENTRYPOINT ["mariadb-entrypoint"]

FROM debian:13-slim AS rabbitmq
RUN useradd --uid 999 --system --home-dir /var/lib/rabbitmq rabbitmq \
    && apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends rabbitmq-server \
    && apt-get clean
ENV LANG=C.UTF-8
CMD ["/usr/lib/rabbitmq/bin/rabbitmq-server"]

FROM debian:13-slim AS haproxy
RUN apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends haproxy \
    && apt-get clean
# As in HAProxy's own image: it stops once its connections have ended.
STOPSIGNAL SIGUSR1

FROM debian:13-slim AS pause
USER 65535
CMD ["sleep", "infinity"]
