from .annealing.path_integral import PathIntegralSampler as PathIntegralSampler
from .annealing.simulated import AnnealingSampler as AnnealingSampler
from .annealing.tempering import TemperingSampler as TemperingSampler
from .base import Job as Job
from .base import Result as Result
from .base import Solver as Solver
from .constrained.sampler import ConstrainedSampler as ConstrainedSampler
from .quantum.evolution import AdiabaticEvolution as AdiabaticEvolution
