FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends prosody lua-unbound \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[aioxmpp,postgres]" \
    && useradd --uid 1000 --create-home waymoot \
    && install --directory --owner waymoot --mode 700 /var/lib/waymoot

USER waymoot
ENV WAYMOOT_HOME=/var/lib/waymoot
CMD ["waymoot", "up", "--demo"]
