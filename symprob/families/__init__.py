"""One declarative record for each named law, and recognising one from its density."""

from symprob.families.continuous import CONTINUOUS
from symprob.families.discrete import DISCRETE

# A special case comes before the family that holds it, since the first match names a law.
FAMILIES = (*CONTINUOUS, *DISCRETE)
