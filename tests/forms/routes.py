"""What to send to each route that takes a POST. A route that is in neither SENDINGS nor ONLY_READ fails the walk."""

from importlib import import_module
from pkgutil import iter_modules

from tests.forms import areas, sendings

AREAS = [import_module(f"{areas.__name__}.{module.name}") for module in iter_modules(areas.__path__)]
SENDINGS = sendings.SENDINGS
# Pages that take no form. The API's routes say for themselves which methods they take.
ONLY_READ = {route for area in AREAS for route in getattr(area, "ONLY_READ", ())}
