"""`tercet doctor` tells each broken set-up apart."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support.fake_machine import FakeMachine
from support.programs import ROOT, environment

STUB = Path("/usr/local/cuda/lib64/stubs/libcuda.so")


def break_driver(machine):
    machine.driver.write_bytes(b"")  # Found first, so that a real driver is not.


def put_in_container(machine):
    (machine.root / ".dockerenv").touch()


def need_cublas(machine):
    machine.back_end.write_bytes(machine.back_end.read_bytes().replace(b"libdnnl.so.", b"libcublas.x"))


CASES = {
    "no_driver": ([break_driver], {}, "install its driver"),
    "container_without_gpu": ([break_driver, put_in_container], {}, "--gpus all"),
    "container_without_gpu with a driver": ([put_in_container], {"FAKE_CUINIT": "100"}, "nvidia.com/gpu"),
    "stub_driver": ([], {"FAKE_CUINIT": "34"}, "stubs folder"),
    "driver_too_old": ([lambda machine: machine.inject("old_driver")], {}, "Upgrade the NVIDIA driver"),
    "no_fabric_manager": ([], {"FAKE_CUINIT": "802"}, "nvidia-fabricmanager"),
    "driver_mismatch": ([], {"FAKE_CUINIT": "803"}, "Reboot"),
    "devices_hidden": ([], {"FAKE_CUINIT": "100", "CUDA_VISIBLE_DEVICES": ""}, "Unset CUDA_VISIBLE_DEVICES"),
    "no_device": ([], {"FAKE_CUINIT": "100"}, "nvidia-smi"),
    "device_busy": ([lambda machine: machine.inject("busy")], {}, "exclusive mode"),
    "device_hung": ([lambda machine: machine.inject("hang")], {"TERCET_GPU_TIMEOUT_SECONDS": "0.1"}, "Xid"),
    "cpu_only_build": ([lambda machine: machine.back_end.unlink()], {}, "Install the CUDA toolkit"),
    "no_cublas": ([need_cublas], {}, "Install the cuBLAS"),
    "no_matching_code": ([lambda machine: machine.inject("no_code")], {}, "TERCET_CUDA_ARCHITECTURES"),
    "no_bfloat16": ([], {"TERCET_SIM_CAPABILITY": "75", "TERCET_PRECISION": "bf16"}, "--precision fp16"),
    "too_little_memory": ([], {"TERCET_SIM_MEMORY_MIB": "80"}, "smaller model"),
    "wrong_answer": ([lambda machine: machine.inject("wrong_product")], {}, "computes wrongly"),
}


@pytest.fixture
def machine(tmp_path):
    return FakeMachine(tmp_path)


@pytest.mark.parametrize("case", CASES)
def test_each_problem_has_its_name_and_its_fix(machine, case):
    steps, env, fix = CASES[case]
    for step in steps:
        step(machine)
    done = machine.run("tercet", "doctor", "--json", "--require-gpu", **env)
    (problem,) = json.loads(done.stdout)["problems"]
    assert (done.returncode, problem["problem"]) == (1, case.split()[0]) and fix in problem["fix"]


@pytest.mark.skipif(not STUB.exists(), reason="the CUDA toolkit is not installed")
def test_the_toolkits_own_stub(machine):
    shutil.copy(STUB, machine.driver)
    done = machine.run("tercet", "doctor")
    assert done.returncode == 0 and "Problem (stub_driver)" in done.stdout and "  Fix: " in done.stdout


def test_a_simulated_gpu_does_not_pass_the_gate(machine):
    done = machine.run("tercet", "doctor", "--require-gpu")
    assert done.returncode == 1 and "passed its checks" in done.stdout and "Problem" not in done.stdout


def test_the_build_warns_of_a_gpu_with_no_toolkit_and_finds_one_installed_later(tmp_path):
    def configure(*options):
        project = f"cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\ninclude({ROOT}/cmake/find_nvcc.cmake)\n"
        (tmp_path / "CMakeLists.txt").write_text(project + "message(STATUS usable=${TERCET_HAS_CUDA})")
        command = [shutil.which("cmake"), tmp_path, "-B", tmp_path / "build", f"-DCMAKE_FIND_ROOT_PATH={tmp_path}"]
        command += [
            "-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY",
            "-GNinja",
            f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}",
        ]
        env = environment({"CUDACXX": None})
        return subprocess.run([*command, *options], capture_output=True, text=True, env=env)

    def install(path, output):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"#!/bin/sh\necho '{output}'\n")
        (tmp_path / path).chmod(0o755)

    assert "TERCET_CUDA is ON, but no CUDA toolkit" in configure("-DTERCET_CUDA=ON").stderr
    assert configure("-DTERCET_CUDA=AUTO").stderr == ""
    install("usr/bin/nvidia-smi", "GPU 0: NVIDIA H100")
    done = configure()
    assert "WILL NOT USE IT" in done.stderr and "usable=OFF" in done.stdout
    install("usr/local/cuda/bin/nvcc", "Cuda compilation tools, release 12.4, V12.4.131")
    assert "usable=ON" in configure().stdout
