"""The web application, for any WSGI server. `dacap serve` uses dacap/server/front.py instead."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dacap.settings")
application = get_wsgi_application()
