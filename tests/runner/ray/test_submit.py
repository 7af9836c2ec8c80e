"""What `submit` checks before any cluster is involved, and the files in jobs/."""

import json
import re
import shutil
import subprocess
import sys
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata
from types import SimpleNamespace

import kubernetes_validate
import pytest
import yaml
from packaging.requirements import Requirement

from pipeline.api import resolve_job
from pipeline.runner.ray.loopback import free_port
from pipeline.runner.ray.runtime_env import NODE_PACKAGES, runtime_environment
from tests.helpers import ROOT, dealsim, write_job

JOB = ROOT / "configs" / "quick.toml"


def test_bad_input_is_refused_without_a_cluster(command, tmp_path):
    nowhere = ("--address", f"127.0.0.1:{free_port()}")
    bad_yaml = write_job(tmp_path, "env_vars: {KEY: hunter2", "bad.yaml")
    for arguments, says in [
        ((JOB,), "relative path"),
        ((JOB, "--output", "results"), "relative path"),
        ((write_job(tmp_path, "[edg]"), "--output", "/results"), "Did you mean 'edge'"),
        ((JOB, "--output", "/results", "--runtime-env", bad_yaml), "not valid YAML"),
        ((JOB, "--output", "/results", "--runtime-env", ROOT / "jobs/runtime-env.yaml", "--install"), "already lists"),
    ]:
        done = command("submit", *arguments, *nowhere)
        assert (done.status, says in done.err, "hunter2" in done.err) == (2, True, False), done.err


@pytest.mark.parametrize("command", ["submit", "run"])
def test_an_unreachable_address_is_named(tmp_path, command):
    address = f"127.0.0.1:{free_port()}"
    done = dealsim(command, JOB, "--address", address, "--output", tmp_path / "out", env={"RAY_AUTH_TOKEN": "a"})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot reach" in done.stderr
    assert address in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture
def head(tmp_path):
    """A Jobs API that takes any job, behind a proxy that wants the headers in `wanted`."""
    head = SimpleNamespace(version="2.49.0", wanted={})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            allowed = all(self.headers[name] == value for name, value in head.wanted.items())
            self.send_response(200 if allowed else 403)
            self.end_headers()
            job = {"job_id": "taken", "submission_id": "taken"}
            self.wfile.write(json.dumps(job if self.command == "POST" else {"ray_version": head.version}).encode())

        def do_POST(self):
            self.do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = ("--address", f"http://127.0.0.1:{server.server_port}", "--output", "/results", "--no-wait")
        head.submit = lambda **env: dealsim("submit", JOB, *options, env={"HOME": str(tmp_path), **env})
        yield head
        server.shutdown()


@pytest.mark.parametrize("version", ["2.49.0", "3.0.0.dev0"])
def test_a_cluster_with_another_ray_and_no_token_takes_a_job(head, version):
    head.version = version
    done = head.submit()
    assert (done.returncode, done.stdout) == (0, "taken\n"), done.stderr


def test_too_old_a_ray_is_refused(head):
    head.version = "2.9.3"
    done = head.submit()
    assert (done.returncode, "version mismatch" in done.stderr, "2.9.3" in done.stderr) == (2, True, True)


def test_a_proxy_gets_the_headers_that_it_wants_beside_the_token(head):
    head.wanted = {"X-Team": "integrity", "Authorization": "Bearer abc"}
    refused = head.submit(RAY_AUTH_TOKEN="abc")
    assert (refused.returncode, "RAY_JOB_HEADERS" in refused.stderr) == (2, True), refused.stderr
    assert head.submit(RAY_AUTH_TOKEN="abc", RAY_JOB_HEADERS='{"X-Team": "integrity"}').stdout == "taken\n"


@pytest.mark.parametrize("headers", ["Key: hunter2", '["hunter2"]', '{"Key": "hunter2\\n"}', '{"hunter2": 1}'])
def test_bad_headers_are_refused_and_not_echoed(command, monkeypatch, headers):
    monkeypatch.setenv("RAY_JOB_HEADERS", headers)
    done = command("status", "job", "--address", f"127.0.0.1:{free_port()}")
    assert (done.status, "RAY_JOB_HEADERS is not" in done.err, "hunter2" in done.err) == (2, True, False), done.err


def test_credentials_in_the_wrong_place_are_not_echoed(command, tmp_path):
    uri = f"s3://KEY:{'hunter2' * 9}@bucket/run"
    for arguments in (
        (JOB, uri),
        (write_job(tmp_path, f'output = ["{uri}"]\n[edge]\nplayers = 3\ndeals = 1'),),
        (uri,),
    ):
        done = command("run", *arguments)
        assert (done.status, "Error" in done.err, "hunter2" in done.err) == (2, True, False), done.err


def test_the_runtime_environments_list_what_a_node_needs():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    shipped = runtime_environment(ROOT / "jobs" / "runtime-env.yaml", install=False)["pip"]
    assert sorted(shipped) == sorted(line for line in dependencies if line.startswith(tuple(NODE_PACKAGES)))
    assert sorted(shipped) == [package + bounds for package, bounds in NODE_PACKAGES.items()]


def test_install_pins_versions_only_for_nodes_with_this_python():
    requirements = [Requirement(line) for line in runtime_environment(None, install=True)["pip"]]

    def on(python):
        return [
            (each.name, each.specifier) for each in requirements if each.marker.evaluate({"python_version": python})
        ]

    assert on("{}.{}".format(*sys.version_info)) == [(name, f"=={metadata.version(name)}") for name in NODE_PACKAGES]
    assert on(f"3.{sys.version_info.minor + 1}") == list(NODE_PACKAGES.items())


def test_the_kuberay_manifest_holds_a_valid_job_and_valid_pods():
    config_map, ray_job = yaml.safe_load_all((ROOT / "jobs" / "rayjob.yaml").read_text())
    assert resolve_job(tomllib.loads(config_map["data"]["job.toml"])).output.startswith("s3://")
    spec = ray_job["spec"]["rayClusterSpec"]
    assert tuple(map(int, spec["rayVersion"].split("."))) >= (2, 52), "authOptions needs it"
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "node"}, **group["template"]}
        for group in (spec["headGroupSpec"], *spec["workerGroupSpecs"])
    ]
    for resource in (config_map, *pods):
        kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)


def test_the_dockerfile_copies_enough_to_build_and_has_the_manifests_ray(tmp_path):
    dockerfile = (ROOT / "jobs" / "Dockerfile").read_text()
    _, ray_job = yaml.safe_load_all((ROOT / "jobs" / "rayjob.yaml").read_text())
    assert f"rayproject/ray:{ray_job['spec']['rayClusterSpec']['rayVersion']}-" in dockerfile
    for name in " ".join(re.findall(r"^COPY --\S+ (.*) \S+$", dockerfile, re.MULTILINE)).split():
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "--target", "wheel"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {"pipeline/__main__.py", "pipeline/report/html/assets/page.css"} <= set(wheel.namelist())


def test_a_job_starts_without_the_packages_that_nodes_are_not_given():
    others = ("jinja2", "rtoml", "tomli_w", "vl_convert")
    script = f"import sys; sys.modules |= dict.fromkeys({others}); from pipeline import cli; cli.main()"
    done = subprocess.run([sys.executable, "-c", script, "run", JOB, "--dry-run", "--overwrite"], capture_output=True)
    assert done.returncode == 0, done.stderr
