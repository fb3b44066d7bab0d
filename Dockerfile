# docs/server.md shows how to run it. .ci/image runs these same steps without Docker.

FROM python:3.11-slim AS build
COPY . /opt/source
RUN python3 -m venv /opt/leitai \
    && /opt/leitai/bin/python -m pip install --no-cache-dir --quiet /opt/source \
    && mkdir /opt/data

FROM python:3.11-slim
COPY --from=build /opt/leitai /opt/leitai
COPY --from=build --chown=10001:10001 /opt/data /opt/data
# Replays and compiled kernels both go in the volume, so that a new container starts warm.
ENV PATH=/opt/leitai/bin:$PATH HOME=/opt/data
USER 10001:10001
WORKDIR /opt/data
VOLUME /opt/data
EXPOSE 8642
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8642); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["leitai", "serve", "--host", "0.0.0.0", "--replays", "/opt/data/replays"]
