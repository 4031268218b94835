import gc
import os
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "palate.settings")
application = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018  Import every view now, rather than during someone's request.
sys.setswitchinterval(0.001)  # After each query, a thread waits this long for Python's lock.
gc.set_threshold(20_000)  # At Python's 700, every request would collect garbage several times.
gc.freeze()  # A full collection would otherwise walk all that code, and stall every thread meanwhile.
