"""Rebuild the shipped parameters: `python scripts/rebuild.py [STEP ...]`, by default every step.

FACEVALUE_DATA must name a folder that holds `omi/` and `london/` (see docs/development.md).
"""

import importlib
import sys

# In order: a step may use what the earlier ones wrote.
STEPS = ("checksums", "backbone", "traits", "attributes", "morph", "donors", "stylegan")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(STEPS):
        sys.exit(f"no step is called {', '.join(unknown)}; choose from {', '.join(STEPS)}")
    for step in sys.argv[1:] or STEPS:
        print(f"Building {step}", flush=True)
        importlib.import_module(f"parameters.{step}").build()
