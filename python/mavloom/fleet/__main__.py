"""`python -m mavloom.fleet`, which is `mavloom-fleet`."""

import sys

from mavloom.fleet.cli import main

sys.exit(main())
