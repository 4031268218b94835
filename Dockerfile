FROM python:3.12-slim

# HF_HOME keeps the topic model in the volume, so that it is downloaded once.
ENV PYTHONUNBUFFERED=1 PALATE_DATA=/data HF_HOME=/data/models
COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[embeddings]" \
    && rm -r /src \
    && useradd --uid 10001 --create-home palate \
    && install -d -o palate -m 700 /data

USER palate
# `palate backup` and `palate export` write into the working directory.
WORKDIR /data
VOLUME /data
EXPOSE 8000 8100
CMD ["palate", "web", "--host", "0.0.0.0"]
