"""OpenCV, with the fix for a server that lacks its system library. Import `cv2` from here."""

from facevalue.errors import FacevalueError

try:
    import cv2
except ImportError as error:
    if "libGL" not in str(error) and "libgthread" not in str(error):
        raise
    raise FacevalueError(
        f"OpenCV cannot start ({error}). On Debian or Ubuntu run: apt install libgl1 libglib2.0-0. "
        "Without root, run: pip uninstall -y opencv-contrib-python && "
        "pip install opencv-python-headless"
    ) from error

__all__ = ["cv2"]
