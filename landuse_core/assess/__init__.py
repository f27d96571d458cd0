"""How good a map is: scores, cross-validation, audits and what-ifs."""
