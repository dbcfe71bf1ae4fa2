FROM python:3.11-slim-bookworm AS build
WORKDIR /build
COPY requirements.lock .
RUN pip wheel --no-cache-dir --require-hashes --wheel-dir wheels --requirement requirements.lock
COPY . source
# With no index, only what the lock's hashes vouched for can be installed, and Sayso's wheel chooses among that.
RUN pip wheel --no-cache-dir --no-index --find-links wheels --no-deps --wheel-dir wheels ./source \
 && python -m venv /opt/sayso \
 && /opt/sayso/bin/pip install --no-cache-dir --no-index --find-links wheels sayso

FROM python:3.11-slim-bookworm
# `sayso backup` needs Postgres's client, of the server's major version.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends postgresql-client-15 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home sayso \
 && install --directory --owner sayso --mode 700 /var/lib/sayso
COPY --from=build /opt/sayso /opt/sayso
ENV PATH=/opt/sayso/bin:$PATH SAYSO_HOME=/var/lib/sayso
USER sayso
EXPOSE 8000
CMD ["sayso", "web", "--host", "0.0.0.0"]
