FROM python:3.11-slim

COPY . /source
# uv can ask for the CPU build of torch, which is several gigabytes smaller. Empty for the GPU one.
ARG TORCH=--torch-backend=cpu
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache $TORCH /source \
    && rm -r /source

RUN useradd --create-home lens && install -d -o lens /data
USER lens
ENV RUBRIC_LENS_HOME=/data/projects HF_HOME=/data/models STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health')"]
CMD ["rubric-lens", "--host", "0.0.0.0"]
