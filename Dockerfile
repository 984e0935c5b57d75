FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
WORKDIR /opt/medverdict

# The CPU build first: PyPI's torch for Linux brings several GB of CUDA.
COPY constraints.txt ./
RUN pip install --constraint constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch

COPY pyproject.toml README.md LICENSE ./
COPY src src
COPY app app
RUN pip install --constraint constraints.txt ".[celery]"
COPY examples examples

RUN useradd --create-home --uid 10001 medverdict && install -d -o medverdict -g medverdict /data
USER 10001
WORKDIR /data
# On this address, `serve` needs MEDVERDICT_SERVER__API_KEYS or --no-auth.
ENV MEDVERDICT_HOME=/data/home HF_HOME=/data/models MEDVERDICT_SERVER__HOST=0.0.0.0
VOLUME /data
EXPOSE 8000

# The first start downloads the models.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/ready', timeout=8)"]
ENTRYPOINT ["medverdict"]
CMD ["serve"]
