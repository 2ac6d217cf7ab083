from .errors import FacevalueError as FacevalueError
from .errors import UsageError as UsageError
from .photos.collect import PhotoList as PhotoList
from .photos.provenance import inspect as inspect
from .stats.factors import FactorSolution as FactorSolution
from .stats.factors import factor_analysis as factor_analysis
from .study.new import new_study as new_study
from .study.server import serve_study as serve_study
