"""WebKitGTK, the nearest to Safari on Linux, by WebDriver, since Playwright cannot drive it."""

import os
import signal
import subprocess
from contextlib import contextmanager

import httpx

from tests import needs
from tests.services import free_port, listens, wait_for

ENTER, END = "\ue007", "\ue010"
# Safari's own rule.
OPTIONS = {"args": ["--automation", "--autoplay-policy=allow-without-sound"]}


class Window:
    def __init__(self, client):
        self.client = client

    def send(self, command, **body):
        reply = self.client.post(command, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def run(self, script, *arguments):
        return self.send("execute/sync", script=f"return {script}", args=arguments)

    def expect(self, selector, text=""):
        """Wait for a visible element that holds this text, and return its address."""
        script = """[...document.querySelectorAll(arguments[0])]
            .find((one) => one.offsetParent && one.textContent.includes(arguments[1]))"""
        [element] = wait_for(lambda: self.run(script, selector, text), 60).values()
        return f"element/{element}"

    def click(self, selector):
        self.send(f"{self.expect(f'{selector}:enabled')}/click")

    def press(self, selector, keys):
        self.send(f"{self.expect(selector)}/value", text=keys)


@contextmanager
def webkit_window(home):
    port = free_port()
    command = [needs.program("xvfb-run"), "-a", needs.program("WebKitWebDriver"), f"--port={port}"]
    with (
        subprocess.Popen(
            command, env=os.environ | {"HOME": home}, start_new_session=True
        ) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        try:
            wait_for(lambda: listens(port))
            window = Window(client)
            wanted = {"alwaysMatch": {"webkitgtk:browserOptions": OPTIONS}}
            session = window.send("session", capabilities=wanted)["sessionId"]
            client.base_url = client.base_url.join(f"session/{session}/")
            yield window
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
