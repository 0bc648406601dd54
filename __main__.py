"""`python -m worldcue`."""

import sys

from .cli import main

sys.exit(main())
