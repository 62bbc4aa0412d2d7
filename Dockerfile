FROM python:3.11-slim AS build
WORKDIR /source
COPY scripts/requirements.txt ./
RUN python -m venv /opt/sandik && /opt/sandik/bin/pip install --no-cache-dir --no-deps -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY static static
COPY templates templates
RUN /opt/sandik/bin/pip install --no-cache-dir --no-deps . && /opt/sandik/bin/pip uninstall --yes pip setuptools

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --no-create-home sandik && install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /opt/sandik /opt/sandik
ENV PATH=/opt/sandik/bin:$PATH SANDIK_HOST=0.0.0.0 SANDIK_PORT=8000 SANDIK_DATABASE=/data/sandik.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(f'http://127.0.0.1:{os.environ[\"SANDIK_PORT\"]}/readyz')"]
ENTRYPOINT ["sandik"]
CMD ["serve"]
