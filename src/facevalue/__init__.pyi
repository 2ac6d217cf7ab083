from .errors import FacevalueError as FacevalueError
from .errors import UsageError as UsageError
