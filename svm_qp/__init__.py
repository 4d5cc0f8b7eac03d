"""Support vector machines as convex optimization, with exact and certified answers.

The public names are listed in `__init__.pyi`. Each loads on first use, so that importing the
package does not wait for CVXPY, matplotlib or scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
