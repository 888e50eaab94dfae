"""The compose file and the manifests. No Docker engine is needed: the services run as plain processes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from queue_rig import PATIENCE, SLOTFILL, Rig, until

from slotfill.client.cli import build_parser
from slotfill.messaging.store import ROLES, STAGES, queue_of

ROOT = Path(__file__).parents[2]


def services(*overrides):
    """As Compose itself reads them."""
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("needs Docker Compose: micromamba install -c conda-forge docker-compose")
    files = [f"--file={name}" for name in ("docker-compose.yml", *overrides)]
    command = [*compose, *files, f"--env-file={os.devnull}", "--profile=client", "config", "--format=json"]
    return json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)["services"]


def test_services_are_private_restarted_and_scalable():
    found = services()
    assert found.keys() == {"redis", *ROLES, "flower", "client"}
    for name, service in found.items():
        assert service["user"] == "1000:1000"
        assert "container_name" not in service
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        assert ("ports" in service) == (name in ("redis", "flower"))
        assert name == "client" or (service["restart"] == "unless-stopped" and service["healthcheck"]["test"])


def test_the_override_gives_only_classification_the_gpu():
    found = services("deploy/compose.gpu.yml")
    assert [name for name, service in found.items() if service["build"]["target"] == "cuda"] == ["classification"]
    assert found["classification"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_each_services_own_command_and_environment_make_a_cluster(tmp_path, corpus_file):
    found = services()

    def run_as(name, words):
        """A service sees only its own volumes, and loopback stands for the containers' network."""
        places = {"0.0.0.0": "127.0.0.1"}
        for volume in found[name]["volumes"]:
            places[volume["target"]] = str(
                corpus_file.parent if volume["type"] == "bind" else tmp_path / volume["source"]
            )
        own = {key: places.get(value, value) for key, value in found[name]["environment"].items()}
        if own.get("SLOTFILL_REDIS_HOST") == "redis":
            own["SLOTFILL_REDIS_HOST"] = "127.0.0.1"
        words = [places.get(word, word) for word in words]
        assert all(value.startswith(str(tmp_path)) for value in [*words, *own.values()] if value.startswith("/"))
        return [*SLOTFILL, *words], rig.environment | own

    def execute(name, *words):
        command, environment = run_as(name, words)
        done = subprocess.run(command, env=environment, cwd=corpus_file.parent, capture_output=True, timeout=PATIENCE)
        return done.returncode, done.stdout.decode()

    def await_health(name):
        shell, program, *words = found[name]["healthcheck"]["test"]
        assert (shell, program) == ("CMD", "slotfill")
        until(lambda: rig.processes[name].poll() is not None or execute(name, *words)[0] == 0, pause=0.5)
        assert rig.processes[name].poll() is None, rig.log.read_text()

    with Rig(tmp_path) as rig:
        for group in ["redis"], [*ROLES, "flower"]:
            for name in group:
                rig.spawn(name, *run_as(name, found[name]["command"]))
            for name in group:
                await_health(name)
        assert execute("client", "index", corpus_file.name)[0] == 0
        code, output = execute("client", "submit", "--person", "Ines Varga", "--wait", "--format", "csv")
        assert code == 0
        assert "1961-03-04" in output
        passwords = [path.read_text().strip() for path in (tmp_path / "secrets").iterdir()]
        assert len(set(passwords)) == 2
        assert not any(password in rig.log.read_text() for password in passwords)


def manifests(kind):
    paths = (ROOT / "deploy/kubernetes" / name for name in ("servers.yaml", "workers.yaml", "scaling.yaml"))
    every = (manifest for path in paths for manifest in yaml.safe_load_all(path.read_text()))
    return {manifest["metadata"]["name"]: manifest["spec"] for manifest in every if manifest["kind"] == kind}


def test_kubernetes_runs_every_role_and_scales_each_stage_on_its_queue():
    deployments = manifests("Deployment")
    assert deployments.keys() == {"redis", *ROLES, "flower"}
    for name, deployment in deployments.items():
        (container,) = deployment["template"]["spec"]["containers"]
        for words in container["args"], container["readinessProbe"]["exec"]["command"][1:]:
            assert name in vars(build_parser().parse_args(words)).values()
    scaled = manifests("ScaledObject").values()
    queues = {one["scaleTargetRef"]["name"]: one["triggers"][0]["metadata"]["listName"] for one in scaled}
    assert queues == {stage: queue_of(stage) for stage in STAGES}
