"""`python -m svm_qp.outputs.cli`, for when the scripts folder is not on the PATH."""

import sys

from svm_qp.outputs.cli import main

if __name__ == "__main__":
    sys.exit(main())
