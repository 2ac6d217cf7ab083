"""Predict, explain and change the first impression that a face makes."""

import os

import lazy_loader

# ONNX Runtime and the hub's client report on their use unless told otherwise before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# The public names are listed in __init__.pyi; each loads its libraries on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
