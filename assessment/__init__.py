"""How captions are judged: campaigns, HITs, assessors, ratings and results."""

import captioning  # noqa: F401  (it keeps the paths of moved modules working)
