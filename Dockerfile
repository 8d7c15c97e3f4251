FROM python:3.12-slim

# The CPU build of torch is several gigabytes smaller. PyTorch's install page gives its index.
ARG TORCH_INDEX
RUN test -n "$TORCH_INDEX" || { echo "Give --build-arg TORCH_INDEX: see docs/hosting.md"; exit 1; }
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0

COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source

RUN useradd --create-home lens && install -d -o lens /data
USER lens
ENV RUBRIC_LENS_HOME=/data/projects HF_HOME=/data/models STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health')"]
CMD ["rubric-lens", "--host", "0.0.0.0"]
