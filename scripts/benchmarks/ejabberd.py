"""A node of Debian's ejabberd with the project's config, in a folder and on a host of its own."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.network import Host

DEPLOY = Path(__file__).parents[2] / "deploy" / "ejabberd"


class Node:
    def __init__(self, folder: Path, host: Host, certificates: Path, cookie: str, **macros: str) -> None:
        self.folder, self.host, self.name = folder, host, f"ejabberd@{host.address}"
        folder.mkdir()
        config = (DEPLOY / "ejabberd.yml").read_text()
        for name, value in (macros | {"CERTIFICATES": f"{folder}/server.*"}).items():
            config = re.sub(f"(?m)^  {name}: .*", f'  {name}: "{value}"', config)
        (folder / "ejabberd.yml").write_text(config)
        # With a fixed port there is no port mapper, which would outlive the node.
        control = f'ERLANG_NODE={self.name}\nERL_DIST_PORT=5210\nERL_OPTIONS="-setcookie c{cookie} +sbwt none"\n'
        (folder / "ejabberdctl.cfg").write_text(control)
        shutil.copy("/etc/ejabberd/inetrc", folder)
        for file in certificates.glob("server.*"):
            shutil.copy(file, folder)
        for path in (folder, *folder.iterdir()):
            shutil.chown(path, "ejabberd")

    def _command(self, *words: str) -> list[str]:
        folders = [word for option in ("--config-dir", "--logs", "--spool") for word in (option, str(self.folder))]
        return [*self.host.enter, "ejabberdctl", *folders, *words]

    def control(self, *words: str) -> str:
        return subprocess.run(self._command(*words), check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def start(self) -> None:
        self._process = subprocess.Popen(self._command("foreground"), stdout=subprocess.DEVNULL)
        self.control("started")

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for process in psutil.Process(self._process.pid).children(recursive=True)[::-1]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self._process.wait()
