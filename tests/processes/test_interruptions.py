"""Jobs that lose an executor, run a task twice, or are ended by their user."""

import os
import signal
import socket
import subprocess
import sys
import threading

import psutil
import pytest

import mineru_spark as ms
from tests.support.pdfs import ROOT, folder_of, marked_pdf
from tests.support.running import assert_ledger_balances, assert_same_tables, wait_until
from tests.support.server import granite, mark_of


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def cluster(tmp_path):
    """Two workers on two loopback addresses, since Spark never runs a second copy of a task on the same host."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, daemons = f"spark://127.0.0.1:{port}", []

    def start(kind, host, *flags):
        command = ["spark-class", f"org.apache.spark.deploy.{kind}", "--host", host, "--webui-port", "0", *flags]
        settings = {"SPARK_LOCAL_IP": host, "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
        daemons.append(psutil.Popen(command, env=os.environ | settings, cwd=tmp_path))

    start("master.Master", "127.0.0.1", "--port", str(port))
    assert wait_until(lambda: any(each.laddr.port == port for each in daemons[0].net_connections()), 120)
    for host in ("127.0.0.1", "127.0.0.2"):
        start("worker.Worker", host, "--cores", "1", "--work-dir", tmp_path / host, url)
    yield url, lambda: [each for daemon in daemons for each in daemon.children(recursive=True)]
    for daemon in daemons:
        daemon.terminate()
    psutil.wait_procs(daemons, 60)


@pytest.mark.slow
def test_a_lost_executor_and_a_task_run_twice_give_clean_tables(spark, cluster, server, model, tmp_path):
    master, processes = cluster
    folder = folder_of(tmp_path / "in", {f"{n}.pdf": marked_pdf(n, 2) for n in range(1, 5)})
    killed, overtaken = [], threading.Event()

    def answer(request):
        mark = mark_of(request.image)
        if mark == "Document 1 page 0" and server.marks()[mark] == 1:
            port = request.connection.getpeername()[1]
            for each in filter(is_running, processes()):
                if any(connection.laddr.port == port for connection in each.net_connections("tcp")):
                    killed.append(next(parent for parent in each.parents() if parent.name() == "java"))
                    killed[0].kill()
                    break
        # In the second piece, a straggler: only a second copy of its task gets an answer.
        if mark == "Document 4 page 0" and server.marks()[mark] == 1 and request.wait_for_hang_up(120):
            overtaken.set()
        return granite(request)

    server.answer = answer
    conf = {
        "spark.speculation": "true",
        "spark.speculation.quantile": 0.5,
        "spark.speculation.minTaskRuntime": "10s",
        "spark.speculation.efficiency.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.sql.shuffle.partitions": 2,
        "spark.ui.enabled": "false",
    }
    submit = ["spark-submit", "--master", master, *(f"--conf={k}={v}" for k, v in conf.items())]
    flags = ["--pipeline=granite-docling", f"--server-url={server.url}", "--commit-pages=4"]
    job = [ROOT / "jobs/batch.py", folder, tmp_path / "out", *flags]
    subprocess.run([*submit, *job], check=True, cwd=tmp_path, timeout=600)
    assert killed and overtaken.is_set() and server.marks()["Document 4 page 0"] > 1
    troubled = ms.open_output(spark, tmp_path / "out")
    assert_ledger_balances(troubled, 4)
    assert troubled.page_results.read().count() == 8
    assert_same_tables(troubled, ms.parse(ms.read_pdfs(spark, folder), tmp_path / "clean", **model))


@pytest.mark.parametrize(
    "end",
    [pytest.param(lambda job: os.killpg(job.pid, signal.SIGINT), marks=pytest.mark.slow), subprocess.Popen.kill],
    ids=["ctrl-c", "kill"],
)
def test_nothing_outlives_a_job_that_is_ended(vllm, tmp_path, end):
    folder = folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 2)})
    command = [sys.executable, "-m", "mineru_spark", "parse", folder, tmp_path / "out", *vllm.flags()]
    # A shell's background job, as a test run may be, passes on an ignored SIGINT.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*command, "--engine-args=--stall-first"], **as_in_a_terminal) as job:
        try:
            assert wait_until(vllm.sockets, 300)
            family = psutil.Process(job.pid).children(recursive=True)
            assert set(vllm.running()) < {each.pid for each in family}
            end(job)
            assert job.wait(60) != 0
        finally:
            job.kill()
    wait_until(lambda: not any(map(is_running, family)), 60)
    assert [each.cmdline() for each in family if is_running(each)] == [] == vllm.sockets()
