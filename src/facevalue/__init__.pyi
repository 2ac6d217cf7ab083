from .errors import FacevalueError as FacevalueError
from .errors import UsageError as UsageError
from .photos.collect import PhotoList as PhotoList
from .stats.factors import FactorSolution as FactorSolution
from .stats.factors import factor_analysis as factor_analysis
