from .errors import FacevalueError as FacevalueError
from .errors import UsageError as UsageError
from .photos.collect import PhotoList as PhotoList
