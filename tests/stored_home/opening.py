from zipfile import ZipFile

from tests.services import environment_for, run_dacap


def opened(stored, folder):
    """Unpack a home, or restore a backup. Gives a function that runs a command in it."""

    def run(*arguments):
        done = run_dacap(environment_for(folder / "home"), *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if stored.name == "home.zip":
        ZipFile(stored).extractall(folder / "home")
    else:
        run("restore", stored)
    return run
