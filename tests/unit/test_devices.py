"""Every vendor, through a stand-in for its torch module."""

import json
import os
import runpy
import socket
import sys
from types import ModuleType

import pytest

from mineru_spark import EngineError
from mineru_spark.core.options import Options
from mineru_spark.engine import vendors
from mineru_spark.engine.backends import llama_cpp
from mineru_spark.engine.backends.chat_server import ChatServer
from mineru_spark.engine.devices import accelerator_addresses, task_devices
from mineru_spark.engine.spec import EngineSpec
from mineru_spark.worker import checkup
from tests.support.pdfs import ROOT, marked_markdown, marked_pdf
from tests.support.running import parse_file, wait_until

ORDER = ["cuda", "mps", "npu", "xpu", "gcu", "musa", "mlu", "sdaa"]


@pytest.fixture
def machine(monkeypatch):
    """Gives this process, and the engines that it starts, a machine with these devices."""

    def install(devices, **variables):
        plugins = [f"torch_{kind}" for kind in ORDER if f"{kind}=" in devices]
        for name, value in {"FAKE_TORCH": devices, **variables}.items():
            monkeypatch.setenv(name, value)
        torch = ModuleType("torch")
        vars(torch).update(runpy.run_path(ROOT / "tests/support/fake_vllm/torch/__init__.py") | {"__name__": "torch"})
        monkeypatch.setitem(sys.modules, "torch", torch)
        for plugin in plugins:
            monkeypatch.setitem(sys.modules, plugin, ModuleType(plugin))
        return torch

    return install


@pytest.mark.parametrize("place", range(len(ORDER) + 1))
def test_the_first_working_device_is_taken_and_a_probe_that_raises_moves_on(machine, place):
    torch = machine(" ".join(f"{kind}={'broken' if at < place else 8}" for at, kind in enumerate(ORDER)))
    device = vendors.measure(vendors.detect_kind())
    device.release_cache_if_small()
    assert (device.kind, device.memory_gb) == ([*ORDER, "cpu"][place], 8 if ORDER[place:] else 0)
    assert torch.released == ORDER[place : place + 1]


@pytest.mark.parametrize(
    ("memory", "ratio"), [(80, 16), (31.7, 16), (24, 8), (15.8, 8), (12, 4), (8, 4), (6, 2), (4, 1)]
)
def test_memory_sets_the_batch_and_whether_the_cache_is_released(machine, memory, ratio):
    torch = machine(f"cuda={memory}")
    device = vendors.measure("cuda")
    device.release_cache_if_small()
    assert (device.batch_ratio, bool(torch.released)) == (ratio, memory <= 8)


def test_minerus_variables_override_what_is_found(machine):
    machine("cuda=80 npu=64", MINERU_DEVICE_MODE="npu:1", MINERU_VIRTUAL_VRAM_SIZE="6", ASCEND_RT_VISIBLE_DEVICES="4,6")
    assert vendors.measure(vendors.detect_kind()) == vendors.Device("npu", 64, 6)
    assert task_devices([]) == ["6"]
    machine("cuda=80", MINERU_DEVICE_MODE="cpu")
    assert (vendors.detect_kind(), task_devices(["0"])) == ("cpu", [None])
    machine("", MINERU_DEVICE_MODE="gpu")
    with pytest.raises(SystemExit, match="MINERU_DEVICE_MODE is 'gpu'"):
        vendors.detect_kind()


def test_an_address_of_any_resource_goes_through_the_vendors_list(machine):
    machine("", MLU_VISIBLE_DEVICES="2,7")
    assert task_devices(accelerator_addresses({"mlu": ["1"]}, "gpu")) == ["7"]
    assert accelerator_addresses({"fpga": ["0"], "gpu": ["3"]}, "gpu") == ["3"]


@pytest.mark.parametrize(
    ("kind", "variable"),
    [("npu", "ASCEND_RT_VISIBLE_DEVICES"), ("cuda", "HIP_VISIBLE_DEVICES"), ("xpu", "ZE_AFFINITY_MASK")],
)
def test_each_engine_is_bound_by_its_vendors_variable(vllm, machine, kind, variable):
    machine(f"{kind}=16", **{variable: "4,6"})
    parsed = parse_file(marked_pdf(1, 4), **vllm.options)
    assert sorted(start["env"][variable] for start in vllm.starts()) == ["4", "6"]
    assert parsed.status == "ok" and not any("cpu_fallback" in page.route_reason for page in parsed.pages)
    assert vllm.starts()[0]["env"]["PYTORCH_ENABLE_MPS_FALLBACK"] == "1"


@pytest.mark.parametrize(
    ("card", "variables", "args", "expected"),
    [
        (80, {}, "", ("256", "0.45")),
        (80, {"FAKE_TORCH_USED": "62"}, "", ("128", "0.20")),
        (16, {}, "", ("128", "0.50")),
        (8, {}, "", ("64", "0.75")),
        (80, {"MINERU_VIRTUAL_VRAM_SIZE": "18"}, "", ("128", "0.20")),
        (80, {}, "--gpu-memory-utilization 0.3", ("256", "0.3")),
    ],
)
def test_vllm_is_sized_from_the_card(vllm, machine, card, variables, args, expected):
    machine(f"cuda={card}", **variables)
    parse_file(marked_pdf(1, 1), **vllm.options, engine_args=args)
    assert (vllm.last_flags()["--max-num-seqs"], vllm.last_flags()["--gpu-memory-utilization"]) == expected


@pytest.mark.parametrize(("port", "setting"), [("corex", "cudagraph_mode"), ("kxpu", "splitting_ops")])
def test_vendors_ports_of_vllm_get_their_flags(vllm, machine, port, setting):
    machine("cuda=32", MINERU_VLLM_DEVICE=port)
    parse_file(marked_pdf(1, 1), **vllm.options)
    assert setting in json.loads(vllm.last_flags()["--compilation-config"])


def test_a_gpu_that_is_given_but_not_found_is_reported(vllm, machine, caplog):
    machine("", CUDA_VISIBLE_DEVICES="3")
    (page,) = parse_file(marked_pdf(1, 1), **vllm.options).pages
    assert page.route_reason.endswith(",cpu_fallback") and "device 3 runs on the CPU" in caplog.text


@pytest.mark.parametrize(
    ("devices", "variables", "expected"),
    [
        ("npu=64", {}, ("pytorch", "ascend", 128)),
        ("cuda=16", {"MINERU_LMDEPLOY_DEVICE": "maca"}, ("pytorch", "maca", 64)),
        ("cuda=16", {"FAKE_TORCH_CAPABILITY": "7"}, ("turbomind", None, 64)),
    ],
)
def test_lmdeploy_is_set_up_for_the_device(vllm, machine, devices, variables, expected):
    machine(devices, **variables)
    assert parse_file(marked_pdf(1, 3), **vllm.options, backend="lmdeploy-engine").markdown == marked_markdown(1, 3)
    (start,) = vllm.starts()
    assert (start["backend"], start.get("device_type"), start["max_batch_size"]) == expected


def test_lmdeploy_without_a_device_says_so(vllm):
    with pytest.raises(EngineError, match="cannot run there"):
        parse_file(marked_pdf(1, 1), **vllm.options, backend="lmdeploy")


def test_vllm_starts_with_no_compiler_and_a_long_tmpdir(vllm, machine, tmp_path):
    (long := tmp_path / ("long" * 25)).mkdir()
    machine("cuda=24", TMPDIR=str(long))
    assert parse_file(marked_pdf(1, 1), **vllm.options).status == "ok"
    assert vllm.starts()[0]["env"]["PATH"].split(os.pathsep)[0] == str(vllm.python.parent)


def test_flashinfers_sampler_is_used_if_asked_for(vllm, machine):
    machine("cuda=24", VLLM_USE_FLASHINFER_SAMPLER="1")
    with pytest.raises(EngineError, match=r"(?s)Could not find nvcc.*Install gcc"):
        parse_file(marked_pdf(1, 1), **vllm.options)


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ("RuntimeError: The NVIDIA driver on your system is too old (found version 12020).", "driver 580"),
        ("ValueError: Free memory on device cuda:0 (2.1/23.6 GiB) on startup is less than desired", "Too little"),
    ],
)
def test_a_failed_start_gives_the_root_cause_its_remedy_and_the_log(vllm, cause, remedy):
    with pytest.raises(EngineError) as raised:
        parse_file(marked_pdf(1, 1), **vllm.options, engine_args=["--core-fails-with", cause])
    _, said, advice, log, _ = str(raised.value).splitlines()
    assert said == cause and remedy in advice and log.endswith(f"engine.log on {socket.gethostname()}.")


@pytest.mark.parametrize(
    "variables", [{"FAKE_VLLM_DEVICE": "cuda"}, {"MINERU_DEVICE_MODE": "cuda", "FAKE_VLLM_DEVICE": "cuda"}]
)
def test_doctor_faults_a_gpu_that_torch_does_not_see(vllm, machine, variables):
    machine("", **variables)
    _, findings = json.loads(checkup.executor_report(Options.of(vllm.options), {}))
    assert [subject for subject, _, remedy in findings if remedy and "driver" in remedy]


def test_our_idle_engine_makes_room_for_the_next(vllm, machine):
    machine("cuda=24", CUDA_VISIBLE_DEVICES="5")
    for pipeline in ("granite-docling", "v2.5"):
        parse_file(marked_pdf(1, 1), **vllm.options | {"pipeline": pipeline}, engine_args=f"--note {pipeline}")
    assert len(vllm.starts()) == 2 and wait_until(lambda: vllm.running() == [vllm.starts()[1]["pid"]], 5)


@pytest.mark.parametrize(
    ("capability", "pipeline", "dtype"),
    [("7", "granite-docling", "float32"), ("7", "v2.5", None), ("8", "granite-docling", None)],
)
def test_the_dtype_follows_the_card(vllm, machine, capability, pipeline, dtype):
    machine("cuda=15", FAKE_TORCH_CAPABILITY=capability)
    parse_file(marked_pdf(1, 1), **vllm.options | {"pipeline": pipeline})
    assert vllm.last_flags().get("--dtype") == dtype


def test_llama_cpp_gets_a_grammar_that_keeps_its_answers_whole_characters(tmp_path, monkeypatch):
    program = tmp_path / "llama-server"
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{tmp_path}/arguments"\nexit 7\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("model.gguf", "mmproj.gguf"):
        (tmp_path / name).touch()
    spec = EngineSpec("llama-cpp", str(tmp_path), None, sys.executable, [], None, 1, 1)
    with pytest.raises(SystemExit, match="7"):
        llama_cpp.serve(str(tmp_path), tmp_path / "engine.sock", vendors.Device(), spec)
    assert "--grammar\nroot ::= .*\n" in (tmp_path / "arguments").read_text()


def test_llama_cpp_is_ready_once_its_socket_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    assert not llama_cpp._is_ready("load.sock")
    with ChatServer("load.sock") as server:
        server.start()
        assert llama_cpp._is_ready("load.sock")
        server.shutdown()
