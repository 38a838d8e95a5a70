"""What setup.py would build on other systems."""

import platform
import runpy
import sys
import sysconfig
from types import ModuleType, SimpleNamespace

import pytest
from helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    """The arguments of `setup`, given a platform and how its `cc` exits."""

    def call(system, exit_code):
        (compiler := tmp_path / "cc").write_text(f"#!/bin/sh\nexit {exit_code}\n")
        compiler.chmod(0o755)
        monkeypatch.setenv("CC", str(compiler))
        monkeypatch.setattr(sysconfig, "get_platform", lambda: system)
        found = {}
        tools = ModuleType("setuptools")
        tools.setup, tools.Extension, tools.build_ext = found.update, lambda name, _: name, object
        for name in ("setuptools", "setuptools.command.build_ext"):
            monkeypatch.setitem(sys.modules, name, tools)
        runpy.run_path(str(ROOT / "setup.py"))
        return found

    return call


@pytest.mark.parametrize(("exit_code", "needs"), [(0, []), (1, ["ziglang"])])
def test_a_compiler_that_does_not_work_is_replaced_by_zig(set_up, exit_code, needs):
    assert set_up("macosx-14.0-arm64", exit_code)["setup_requires"] == needs


def test_a_universal_build_has_avx2_for_its_intel_half(set_up):
    found = set_up("macosx-10.13-universal2", 0)
    assert "competitive_cli.kernels._avx2" in found["ext_modules"]
    build = found["cmdclass"]["build_ext"]()
    build.compiler = SimpleNamespace(compiler_type="unix")
    assert build.flags_for("avx2")[-4:] == ["-Xarch_x86_64", "-mavx2", "-Xarch_x86_64", "-mfma"]


@pytest.mark.parametrize(("machine", "builds"), [("arm64", 1), ("x86_64", 3)])
def test_zig_builds_a_universal_python_s_own_half(set_up, monkeypatch, machine, builds):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert len(set_up("macosx-10.13-universal2", 1)["ext_modules"]) == builds
