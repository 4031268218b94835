"""`python -m tests.services COMMAND...` runs a command with PALATE_TEST_DATABASE_URL set to a new PostgreSQL."""

import os
import subprocess
import sys

from scenes.services import Postgres

if __name__ == "__main__":
    with Postgres(durable=False) as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"PALATE_TEST_DATABASE_URL": postgres.url}))
