from .estimator import SSKClassifier as SSKClassifier
from .explanation import Explanation as Explanation
from .explanation import explain as explain
from .geography import neighbour_graph as neighbour_graph
from .method import METHOD as METHOD
from .method import warm_up as warm_up
