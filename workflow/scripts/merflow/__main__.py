"""`python -m merflow`."""

import sys

from merflow.cli import main

sys.exit(main())
