"""Judge other implementations against the exact values, and say why they differ."""

from exactshap.validation._auditing.audit import audit
from exactshap.validation._auditing.result import Audit
from exactshap.validation._cases import cases
from exactshap.validation._comparing.comparison import Comparison, assert_matches, compare
from exactshap.validation._estimators.judge import validate_estimator
from exactshap.validation._estimators.result import EstimatorValidation
from exactshap.validation._validating.pytest_suite import as_pytest
from exactshap.validation._validating.result import Validation
from exactshap.validation._validating.validate import validate

__all__ = [
    "Audit",
    "Comparison",
    "EstimatorValidation",
    "Validation",
    "as_pytest",
    "assert_matches",
    "audit",
    "cases",
    "compare",
    "validate",
    "validate_estimator",
]
