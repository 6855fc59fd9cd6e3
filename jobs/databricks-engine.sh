#!/usr/bin/env bash
# A cluster's init script, which installs vLLM in an environment of its own: databricks-engine.sh [FOLDER [PYTHON]]
# In the runtime's environment vLLM would replace torch, and then fail on the flash-attn that was built for the old one.
set -euo pipefail
folder=${1:-/local_disk0/mineru-spark-engine}
python=${2:-/databricks/python3/bin/python}
unset PYTHONPATH
"$python" -m venv --without-pip "$folder"
"$python" -m pip --python "$folder/bin/python" install --quiet --no-cache-dir "mineru-vl-utils[vllm]>=2.0.7,<2.1"
