"""An engine's entry point, run in its own environment: selects the device, fetches the checkpoint and serves it."""

import os
import subprocess
import sys
from pathlib import Path

from mineru_spark.engine import backends, hubs, vendors
from mineru_spark.engine.spec import EngineFolder, EngineSpec

_DEFAULTS = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "PYTORCH_ENABLE_MPS_FALLBACK": "1"}


def main(folder: EngineFolder) -> None:
    spec = folder.read_spec()
    os.environ.update(_DEFAULTS | dict(os.environ))
    if spec.device is not None:
        _bind(spec.device)
    name, device = backends.choose(spec.package or spec.backend, spec.checkpoint)
    print(f"{name} runs {spec.checkpoint or 'its own models'} on {device}")
    folder.cpu_fallback.unlink(missing_ok=True)
    if spec.device is not None and device.kind == "cpu":
        print(f"WARNING: this engine was given device {spec.device}, but {name} finds none and runs on the CPU.")
        folder.cpu_fallback.touch()
    if device.kind == "cpu" and not spec.server_url:
        folder.cpu_notice.touch()
    checkpoint = spec.checkpoint if spec.package else _checkpoint_folder(spec)
    backends.backend_module(name).serve(checkpoint, folder.socket, device, spec)


def _bind(address: str) -> None:
    """Sets the variables that make only this device visible to this process."""
    # A vendor's library reads its variable only once, so the vendor is found by another process.
    probe = subprocess.run([sys.executable, "-m", vendors.__name__], stdout=subprocess.PIPE, text=True, check=False)
    kind = probe.stdout.split()[-1] if probe.returncode == 0 else "cpu"
    os.environ.update(vendors.binding(kind, address))
    if named := vendors.named_device()[0]:  # any index in it has been used
        os.environ["MINERU_DEVICE_MODE"] = named


def _checkpoint_folder(spec: EngineSpec) -> str:
    """The local folder of the checkpoint, which is downloaded if it is a hub's name. Exits if there is none."""
    folder = Path(spec.checkpoint)
    if folder.is_dir() or folder.is_absolute():
        if not ((folder / "config.json").is_file() or any(folder.glob("*.gguf"))):
            sys.exit(f"{folder} is not a folder with a config.json or GGUF files on {os.uname().nodename}.")
        return spec.checkpoint
    try:
        return hubs.download(spec.checkpoint, spec.revision)
    except Exception as error:
        sys.exit(f"The download failed: {error}")


if __name__ == "__main__":
    main(EngineFolder(Path(sys.argv[1])))
