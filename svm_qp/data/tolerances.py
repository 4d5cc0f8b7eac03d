"""Tolerances, and the sizes at which one method gives way to another, each with its reason.

`limits.py` has the sizes past which input is refused. How many rows a table shows, and the step
sizes of a guess, change no answer and stand beside their code.
"""

from fractions import Fraction

# What counts as certified.

CERTIFIED = 1e-9
"""The largest relative KKT residual and duality gap that a rounded answer may have."""
ACCURATE = 2e-10
"""A result whose estimated relative error is at most this has nine correct digits."""
SHARED_SUM_ROUNDING = 2e-11
"""With more rounding in f the certificate sums afresh, since a shared sum hides its own error."""

# Where fractions are used.

ALWAYS_EXACT_CELLS = 64
"""Data this small are solved in fractions from the start, which is no slower than floats."""
QUICKLY_EXACT_CELLS = 1_000
"""On data this small, fractions take under a second, so they are worked out unasked."""
EXACT_INPUT_CELLS = 100_000
"""Up to this size, input keeps every digit that was typed. Past it, fractions take seconds."""
EXACT_GRAM_ROWS = 60
"""Up to this many rows a Gram matrix is judged in fractions, whose digits grow with its size."""
EXACT_CLAIM_ROWS = 40
"""Claims refit many times, so they use fractions only up to this many rows."""

# Reading numbers and matrices.

SIMPLE_FRACTION = 10**8
"""p/q is simple if |p|·q is at most this. Under one float in a million rounds one by chance."""
TYPED_DIGITS = 12
"""A float with more digits was computed rather than typed, and so holds rounding."""
GRAM_SYMMETRY = 1e-12
"""Kᵢⱼ and Kⱼᵢ count as equal within this, once the diagonal is scaled to 1."""
GRAM_EIGENVALUE = 1e-14
"""Rounding moves an eigenvalue by this times the number of rows plus the greatest eigenvalue."""
CLEARLY_DEFINITE = 1e-10
"""Rounding a matrix with a unit diagonal to floats moves no eigenvalue this far."""

# Claims.

CLAIM_TOLERANCE = 1e-7
"""For claims that are checked in floats. Their fits are certified to a hundredth of it."""
CLAIM_ROUNDING = 1e-4
"""With more rounding in f a claim turns to fractions. With ten times that, floats cannot tell."""

# When a finer arithmetic settles a doubt.

SETTLING_MULTIPLICATIONS = 100_000
"""With up to this many multiplications a pivot, a finer arithmetic takes about a second."""
SETTLING_MARGIN_POINTS = 150
"""With more points on the margin, one linear system in a finer arithmetic takes too long."""
PROVABLE_TIE_POINTS = 40
"""With more points on the margin, proving a tie needs a slow dense system in fractions."""
FINE_RESIDUAL_POWER = 0.4
"""In high precision a KKT residual may be eps to this power, which is 1e-24 at 200 bits."""

# Whether α is unique.

POLYTOPE_RANK_CUT = 1e-11
"""A singular value under this share of the greatest is rounding, and no equality on α."""
POLYTOPE_NOISE_POWER = 0.75
"""Optimal α that differ by less than eps to this power, relatively, are the same point."""

# The path.

PATH_RESIDUAL = 1e-6
"""Along a path, floats are kept until rounding pushes a relative KKT residual past this."""
PATH_FINE_ROWS = 60
"""Up to this many rows, or twice as many with the linear kernel, a path in fractions is quick."""
PATH_TIE_POWER = 0.6
"""Two events whose costs differ by less than eps to this power, relatively, are one."""

# Comparing two fits.

FITS_DIFFER = 1e-7
"""Two certified answers that differ by this much, relatively, are different."""
FITS_AGREE = 1e-11
"""Where no fractions exist, two β that differ by less than this, relatively, are the same."""
CLEARLY_NO_TIE = 1e-40
"""A smaller α or slack may count as 0 in one high-precision fit and not in the next."""
CANCELLED_ALPHA = 1e-13
"""The α of opposite labels at one point cancel if less than this share of them is left."""
NEAR_THE_MARGIN = 1e-6
"""A point this close to the margin may bound β₀, so it is tested for being essential."""

# Loss + penalty.

LOSS_REFINING_CELLS = 200_000
"""On more cells a finer arithmetic is slow, so a float minimiser that passes its check is kept."""
LOSS_CLOSE_CALL = 1000
"""A zero or a tie that this many estimated errors could overturn is in doubt."""
LOSS_FULL_RANK = 1e-11
"""Columns are independent, without fractions, if no eigenvalue of XᵀX is under this share."""
FULL_HINGE_SLOPE = 1 - 1e-12
"""A point whose slope is short of this lies on the margin, so its hinge loss is only rounding."""
SIMPLEX_NOISE = 4000
"""The simplex method does not act on a value within this many eps of zero, for its scale."""
SIMPLEX_NO_LOSS = 1e6
"""A hinge loss of up to this many eps at each point is rounding, and counts as none."""
SIMPLEX_ACCURATE = 1e-10
"""A vertex with a greater relative error may be wrong in the ninth digit."""
SURE_SEPARATION = 1e-4
"""A hyperplane found in floats separates if rounding moves no margin of 1 by this much."""
FLAT_BOOSTING_GRADIENT = 1e-12
"""Boosting stops when every gradient is under this share of its feature's size."""

# Telling a value from its rounding error. The first three are multiples of the estimated error.

NOISE_ERRORS = 10
"""A value within this many estimated errors of zero is treated as zero."""
BOUND_ERRORS = 30
"""An error bound is this many estimated errors, since the estimate comes from three samples."""
DOUBT_ERRORS = 300
"""A verdict that this many estimated errors could overturn is worth a finer arithmetic."""
SIX_DIGITS = 5e-7
"""A number is shown only if its error bound is at most this share of its scale."""
NEGLIGIBLE_CHANGE_POWER = 0.66
"""A relative change in α above eps to this power is real, even on a nearly singular system."""
NEGLIGIBLE_STEP_POWER = 0.75
"""A component of a step under eps to this power, relative to the largest, is only rounding."""
NEGLIGIBLE_COST_POWER = 0.7
"""A breakpoint under eps to this power, relative to the current cost, is the cost 0."""

# The active-set method in floats.

CLEARLY_NONZERO = 1e-4
"""A larger gradient or relative overshoot is acted on without the expense of an error estimate."""
MANY_PIVOTS = 300
"""After so many pivots rounding may be steering, so every decision gets an error estimate."""
GRADIENT_FLOOR = 1e-10
"""Where a Gram matrix is singular up to rounding, no pivot can reduce a smaller gradient."""
GRADIENT_FLOOR_ROWS = 500
"""On fewer rows that floor is not used, because a finer arithmetic can take over."""
DEPENDENT_FREE_VARIABLES = 50
"""With more dependent variables strictly inside the box, a Gram matrix counts as singular."""
ON_A_BOUND = 1e-14
"""A float guess within this relative distance of a bound starts on that bound in fractions."""
NEAR_A_CORNER = 1e-10
"""If every α is within this relative distance of a bound, β₀ may have a whole interval."""
WELL_INSIDE_THE_BOX = 1e-6
"""An α further than this share of its cap from both bounds surely fixes β₀."""
SORTED_ROWS = range(101, 20_001)
"""Rows are sorted so that their order cannot change rounding. Fewer are settled in fractions."""
SORTED_CELLS = 1_000_000
"""Larger data are not sorted, because the copy would take much of the fit's time."""

# Rank in floats.

RANK_CUT = 1e-10
"""A scaled row within this distance of the span of others depends on them."""
GRAM_RANK_CUT = 1e-13
"""The same for a relative pivot of a Gram matrix, which holds squared distances."""
GRAM_ROUNDING = 1e-14
"""A low-rank factor is complete once it leaves this share of each diagonal entry."""
LEAST_CHOLESKY_PIVOT = 1e-5
"""With a smaller relative pivot a Cholesky factor loses ten digits, so LU is used."""
LEAST_SINGLE_CHOLESKY_PIVOT = 1e-2
"""With a smaller one, a factor in float32 keeps too few digits to be a preconditioner."""
SPECTRAL_GAP = 1e-10
"""A user's kernel has only floats, so a drop in its eigenvalues by this factor shows its rank."""
EXACT_RANK_CELLS = 500_000
"""Up to this many features of tied points, their exact rank takes about a second."""
EXACT_RANK_ROWS = 300
"""The same for the rows of their Gram matrix."""
RANKED_TIES = 2_000
"""Among more tied points, looking for an independent subset would take longer than the fit."""

# Evaluating a kernel and f.

EXPLICIT_FEATURES = 150
"""Up to this many monomials, a polynomial kernel is faster and more accurate written out."""
EXPANDED_DISTANCE = 100
"""Expanding ‖x − z‖² cancels digits in proportion to γ‖x‖², so past this it is not expanded."""
DECISION_ROUNDINGS = 4
"""Evaluating f at a new point adds up to this many estimated errors to the solver's own."""
DECISION_NOISE_GROWTH = 1e6
"""Far from the data, rounding in f can be up to this many times what it is among them."""
DECISION_ACCURATE = 1e-10
"""An exact classifier's f is taken from floats only if its error is under this share of 1 + |f|."""
DECISION_SIGN_ERRORS = 1_000
"""It must also be this many estimated errors away from 0, so that its sign is sure."""
NEAR_THE_BOUNDARY = 1e-6
"""In a batch of fits, an f this near 0, relative to the largest, is decided by the full method."""
PROVABLE_FEATURES = 100
"""With so few explicit features, f alone can be found in fractions, however many points tie."""
PROVABLE_CELLS = 200_000
"""That takes a few seconds at most on this many rows × features."""

# When an answer from elsewhere is right.

DECIMAL_SHARE = Fraction(6, 1000)
"""A decimal may be off by this share: three digits cost up to 0.5%, and a solver about 0.1%."""
NEAR_MISS_SHARE = Fraction(15, 1000)
"""Cutting digits off, or rounding on the way, can put a decimal this far out."""
FLOAT_KEY_ERROR = Fraction(1, 10**8)
"""How far a solution that was certified in floats may be from the truth, for its size."""
COMPUTED_ZERO = 1e-6
"""A computed number this small beside the largest in its list is a solver's way of writing 0."""
KKT_CHECK_RESIDUAL = 1e-6
"""The relative residual that `check_kkt` allows, which an interior-point solver's answer meets."""
SVC_KERNEL_ERROR = 1e-4
"""What an SVC's single-precision kernel leaves in the margins of scaled data, at any `tol`."""
LARGEST_INTERCEPT_SHIFT = Fraction(1, 20)
"""Far from the origin β₀ is large, and 0.6% of it would move the hyperplane by whole margins."""
EXACT_KKT_CHECK_ROWS = 100
"""A Gram matrix in fractions grows as the square of the rows, and past this is no longer quick."""

# Comparing classifiers.

SAME_ROC_SCORE = 1e-12
"""Scores this close, relative to the largest, differ only by rounding and tie on a ROC curve."""
SAME_ERROR_RATE = 1e-13
"""Cross-validated error rates this close differ only in the order in which they were summed."""

# Verifying the chapter's identities.
SUBSTITUTED = 1e-8
"""The relative residual that the certified answer may have when put into a literal problem."""
QUICK_SOLVER_WORK = {"CLARABEL": 350_000, "ECOS": 350_000, "OSQP": 100_000}
"""The rows × (columns + 10) that each solver gets through in about a second."""
MAIN_SOLVER_WORK = 2_000_000
"""Up to this, CLARABEL still takes a verification's main formulation."""
SLOW_STALL_WORK = 15_000
"""Past this, OSQP takes over a quarter of a second to run out of iterations."""

# Judging a user's own CVXPY problem.
SAME_POINT = 1e-3
"""Far above a solver's relative error on the test data, and far below what any mistake causes."""
SOLVER_VALUE_ERROR = 1e-7
"""How far off a solver's optimal value usually is, relative to 1 + its size."""
SOLVERS_AGREE = 1e-5
"""Two solvers' optimal values that are relatively this close confirm each other."""
BINDING_MULTIPLIER = 1e-3
"""An interior-point solver leaves a multiplier that should be 0 well under this."""
SAME_DUAL_VALUE = 1e-6
"""The relative difference that a rounded factor, or 1e-9 added to a diagonal, can cause."""
SAME_DUAL_VALUE_ON_EXTREME_DATA = 1e-2
"""Very large and very small data magnify a user's rounding too."""
SLIGHT_CURVATURE = 1e-7
"""An eigenvalue this small beside the largest may come of rounding, even to float32."""

# Reading a CVXPY problem's floats as fractions.
PRODUCT_ROUNDING = 4e-15
"""What a short sum of products can be off by, relative to the array's largest entry."""
SHORT_DECIMAL_DIGITS, SHORT_DENOMINATOR = 12, 100_000
"""A float is within PRODUCT_ROUNDING of a number this simple by chance about once in a hundred."""
EXACT_CONVEXITY_ROWS = 40
"""A larger nearly singular matrix of long floats takes too long to test exactly."""
SOLVER_NOISE_SHARE = Fraction(3, 10)
"""The share of a 0's allowance that any entry has: the default solvers' error in a small one."""
FLOAT_BREAKDOWN = 1e-4
"""Once rounding moves f by this much, floats no longer tell which points are on the margin."""
PATH_BALL_BITS = 320
"""Ball arithmetic loses about three bits for each point on the margin, and this leaves enough."""
PATH_SAME_COST = 1e-12
"""Events that ball arithmetic puts closer than this, relatively, are at one breakpoint."""

# Deriving a dual.
SAME_COEFFICIENT = 1e-12
"""A coefficient equals a formula in the data within this share of its largest entry, which a few
roundings stay under."""
DERIVED_VALUES_AGREE = 1e-5
"""A derived dual has the primal's value within this, relatively or else absolutely. Clarabel is
about a hundred times closer."""
DERIVED_VALUES_DIFFER = 1e-3
"""On small, well scaled data no solver errs by this much, so the derivation is at fault."""
INVERTIBLE = 1e-8
"""A dual uses P⁻¹ only if P's least eigenvalue is this share of its greatest, so that the inverse
has eight digits."""
FACTORED_GRAM = 1e-8
"""A matrix is a Gram matrix if a factor gives it back within this share of its largest entry."""
RADICAND_DENOMINATOR = 1000
"""A float is taken for a root, such as √2, only of a fraction with at most this denominator, which
chance would not fit to the last bits."""
GRAM_DECIMAL_DIGITS = 11
"""A precomputed matrix within rounding of decimals this short means them, as no others come so
near."""
GRAM_ENTRY_ROUNDING = 4e-15
"""Summing products in floats moves Kᵢⱼ by less than this share of √(KᵢᵢKⱼⱼ)."""
ROUNDED_EIGENVALUE = 1e-12
"""Rounding in float64 moves a small matrix's eigenvalues by less than this share of the largest."""
SAME_MISTAKEN_OPTIMUM = 1e-6
"""A known mistake reproduces a student's optimum within this, which tight solves reach with
ease."""
SAME_MATRIX_ENTRY = 1e-6
"""A student's matrix is the chapter's within this, relatively, which allows 1e-8 on a diagonal."""
NEGLIGIBLE_OPTIMAL_VALUE = 1e-12
"""A solver's optimal value below this is its noise around 0, and no objective scaled down."""
FITTED_TERMS = 1e-7
"""A user's objective is made of the derived terms if least squares leaves no more than this."""
SAME_VALUE_PATTERN = 1e-4
"""A rule such as "twice the primal's value" holds within this, ten times what solvers agree to."""
