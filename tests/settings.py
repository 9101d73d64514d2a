"""The product's settings, in a home that lasts as long as the test run.

`DACAP_TEST_POSTGRES=1 pytest` starts a PostgreSQL server, and runs the database tests on it.
"""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

# A shell that is set up for a real instance must not lead the tests to its database or bucket.
for name in list(os.environ):
    if name.startswith(("DACAP_", "DATABASE_URL")) and not name.startswith("DACAP_TEST_"):
        del os.environ[name]
os.environ["DACAP_HOME"] = tempfile.mkdtemp(prefix="dacap-test-")
atexit.register(shutil.rmtree, os.environ["DACAP_HOME"], ignore_errors=True)

from dacap.settings import *  # noqa: E402, F403

if os.environ.get("DACAP_TEST_POSTGRES") == "1":
    from dacap.home.database import database_from
    from tests.services import postgres_server

    servers = ExitStack()
    atexit.register(servers.close)
    DATABASES = {"default": database_from(servers.enter_context(postgres_server()), home=None)}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Left at "/", Django's live test server would answer for the videos itself, with no Range.
MEDIA_URL = "/unused/"
