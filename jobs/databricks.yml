# A Databricks bundle; it has not been run. Its paths are relative to this file, so deploy it from this folder:
#   databricks bundle deploy --var gpu_node_type=g5.2xlarge
bundle:
  name: mineru-spark

variables:
  gpu_node_type:
    description: A node type with one GPU and eight cores.
  gpu_runtime:
    description: A GPU runtime with Python 3.11 or later, and NVIDIA driver 580 or later.
    default: 17.3.x-gpu-ml-scala2.13
  input:
    description: The folder of PDFs.
    default: /Volumes/main/reports/pdfs
  schema:
    description: The schema for the tables. It must exist.
    default: main.reports
  files_path:
    description: A folder for stored pages, figures and the lock.
    default: /Volumes/main/reports/mineru_spark

sync:
  paths: [..]

artifacts:
  wheel:
    type: whl
    path: ..
    build: uv build --wheel

targets:
  dev:
    default: true

resources:
  jobs:
    parse_pdfs:
      name: Parse PDFs
      max_concurrent_runs: 1
      tasks:
        - task_key: parse
          spark_python_task:
            python_file: batch.py
            parameters:
              - ${var.input}
              - ${var.schema}
              - --format=delta
              - --files-path=${var.files_path}
              - --engine-python=/local_disk0/mineru-spark-engine/bin/python
              - --engine-args=--enforce-eager
          libraries:
            - whl: ../dist/*.whl
          new_cluster:
            spark_version: ${var.gpu_runtime}
            node_type_id: ${var.gpu_node_type}
            num_workers: 2
            data_security_mode: SINGLE_USER
            init_scripts:
              - workspace:
                  destination: ${workspace.file_path}/jobs/databricks-engine.sh
            spark_conf:
              spark.task.resource.gpu.amount: "0.125"
